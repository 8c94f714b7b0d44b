"""What the loop passes know of a nest: its accesses, invariants and runs."""
