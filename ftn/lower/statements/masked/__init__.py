"""WHERE and FORALL.

Each statement in their bodies runs over the whole space before the next begins. A `Space` emits the
loops and guards around a statement; masks and inner bounds, which must not see the stores, are
evaluated once onto tapes and read back on each pass. Where no store can change what another
statement reads, a WHERE construct is one loop instead, and needs no tape.
"""
