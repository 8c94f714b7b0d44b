"""Code for any GPU: bitcode that travels in objects, and the modules that linking makes of it."""

GPU_SECTION = ".pyflang.gpu"
