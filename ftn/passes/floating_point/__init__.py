"""The passes that keep real arithmetic from raising flags, or rounding, other than as written.

LLVM assumes that nobody reads the IEEE flags and that rounding is to nearest. `Options` says when
that will not do: `may_speculate_reals`, `may_move_reals` and `rounds_to_nearest`.
"""
