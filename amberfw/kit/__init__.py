"""Loading a kit and running its hooks."""
