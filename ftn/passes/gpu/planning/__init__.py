"""Decisions before a kernel is written: its loops, its grid and its storage."""
