"""Intrinsic procedures: one row each in `table`, and the engine that reads the rows."""
