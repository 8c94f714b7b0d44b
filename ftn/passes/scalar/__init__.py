"""Scalar optimizations. LLVM repeats them, but the loop analyses need them done first."""
