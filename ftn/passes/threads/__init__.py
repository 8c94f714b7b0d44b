"""From parallel constructs to calls of the thread runtime, by way of neutral operations."""
