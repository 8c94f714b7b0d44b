"""The emitters: the LLVM instructions of each low-level operation, by topic."""
