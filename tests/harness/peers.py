"""Other compilers, as judges of generated programs."""

from harness import compiler

PEERS = ["gfortran", "flang-22"]


def require():
    """Each has faults of its own, so it takes both to judge."""
    for peer in PEERS:
        compiler.require(peer)


def unconfirmed(lines, run_peer):
    """The seeds whose line no peer prints, together or alone: one seed can spoil a batch.

    `run_peer(peer, seeds)` gives the lines of those seeds that the peer gets through.
    """
    left = dict(lines)
    for seeds in [list(lines), *([seed] for seed in lines)]:
        for peer in PEERS:
            if any(seed in left for seed in seeds):
                printed = run_peer(peer, seeds)
                left = {seed: line for seed, line in left.items() if line not in printed}
    return list(left)
