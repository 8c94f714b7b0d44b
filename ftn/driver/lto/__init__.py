"""The driver's part in link-time optimization. `ftn.passes.across_files` has the rest."""
