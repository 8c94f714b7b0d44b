"""From neutral parallel operations to the blocks and threads of a GPU. See docs/gpu.md."""
