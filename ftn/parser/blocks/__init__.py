"""From a stream of statements to nested constructs and program units."""
