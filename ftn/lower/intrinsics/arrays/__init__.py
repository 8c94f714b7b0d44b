"""The transformational functions: those that reduce, search, multiply or rearrange arrays."""
