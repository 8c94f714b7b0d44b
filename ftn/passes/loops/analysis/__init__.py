"""What the loop passes know of a nest: its accesses, invariants, runs and chains."""
