"""The recording proxy between an external agent and the model."""
