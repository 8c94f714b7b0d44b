"""NVIDIA's GPUs. `backend.Nvptx` is the way in; the command line reads names in `target`."""
