"""The executable directives: one engine for every leaf, and what particular ones add to it."""
