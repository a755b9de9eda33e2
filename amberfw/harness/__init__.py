"""What drives the model: the built-in loop, or an external agent."""
