"""From one Fortran source to its object, modules and make rules."""
