"""Makes a built library into Python objects.

This package needs only NumPy and the extension module `_native`, whose source is runtime/python.
`pyflang-wrap` copies it into the packages that it makes, so its imports are relative.
"""
