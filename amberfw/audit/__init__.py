"""Proof that scenarios measure work."""
