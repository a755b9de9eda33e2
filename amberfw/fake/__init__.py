"""The hermetic model server. Its scores say nothing about a real model."""
