"""Debugging information, which only -g loads."""
