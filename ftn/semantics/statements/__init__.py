"""Executable statements and constructs."""
