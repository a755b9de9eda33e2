"""The validated shape of the composed config."""
