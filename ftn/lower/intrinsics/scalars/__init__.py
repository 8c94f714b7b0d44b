"""Functions of single numbers, bits and strings, most of them elemental."""
