"""What happened in a trial, as typed events."""
