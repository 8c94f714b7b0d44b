"""Variables, constants and declared procedures, and the storage that they have."""
