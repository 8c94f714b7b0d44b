"""Loop transformations that need Fortran's rules, on functions that `simplify` has cleaned."""
