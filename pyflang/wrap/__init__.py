"""`pyflang-wrap`: makes sources into a package that needs only NumPy."""
