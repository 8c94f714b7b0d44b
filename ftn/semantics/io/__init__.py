"""Input and output statements."""
