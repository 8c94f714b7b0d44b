"""Passes that join, copy or cut whole procedures."""
