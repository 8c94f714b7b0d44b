"""CUDA's kernels on the host's cores."""
