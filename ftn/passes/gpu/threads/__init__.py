"""The parallel operations, as one thread of a GPU carries them out."""
