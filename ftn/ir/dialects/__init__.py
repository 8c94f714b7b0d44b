"""Operations beyond the core ones, a module to a dialect; `ops.definition` loads them."""
