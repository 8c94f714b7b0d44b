"""Code for NVIDIA GPUs: bitcode that travels in objects, and the PTX that linking makes of it."""

GPU_SECTION = ".pyflang.gpu"
