"""The constructs that divide work, with the scans and array statements inside them."""
