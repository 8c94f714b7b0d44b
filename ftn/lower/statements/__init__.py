"""Executable statements."""
