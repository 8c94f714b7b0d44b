"""Expressions: from syntax to typed, folded trees."""
