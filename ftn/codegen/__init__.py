"""Turns low-level IR into LLVM IR text, and that into machine code. It knows no tree."""
