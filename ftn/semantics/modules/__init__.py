"""Finding, reading and writing module files."""
