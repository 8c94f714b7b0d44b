"""Passes that lower and improve the IR, one named pass at a time. They know no tree."""
