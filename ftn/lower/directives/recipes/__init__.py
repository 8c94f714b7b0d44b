"""Recipes for private copies and reductions, and the handles by which they take objects."""
