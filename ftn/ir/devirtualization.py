"""An indirect call that first tests for the procedures which it is likely to reach."""

from collections.abc import Callable, Sequence

from ftn.ir.builder import TRUE, Builder
from ftn.ir.core import NULL, Address, Value

MOST_TARGETS = 3


def call_devirtualized(
    b: Builder,
    address: Value,
    likely: Sequence[str],
    call: Callable[[Value], Value],
    has_result: bool,
) -> Value:
    """`call` is given each likely target in turn, and lastly the address itself."""
    if not likely:
        return call(address)
    symbol = Address(likely[0])
    matches = b.compare("==", address, symbol)
    if len(likely) == 1:
        matches = b.llvm("expect", matches, TRUE, pure=True)
    ways: tuple[Callable[[], Value], Callable[[], Value]] = (
        lambda: call(symbol),
        lambda: call_devirtualized(b, address, likely[1:], call, has_result),
    )
    if has_result:
        return b.choose(matches, *ways)
    for region, way in zip(b.if_else(matches), ways, strict=True):
        with b.inside(region):
            way()
    return NULL
