"""Objects in memory: their storage, descriptors, dynamic types and lifetimes."""
