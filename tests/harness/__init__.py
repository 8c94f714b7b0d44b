"""The drivers that run the test files; tests/README.md describes them."""
