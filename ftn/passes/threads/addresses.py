"""Where an address comes from."""

from ftn.ir.core import Address, Value

_DERIVING = ("hlfir.declare", "hlfir.designate", "fir.coordinate_of")


def root_of(address: Value) -> Value | str:
    """The value that it is an offset from, or the name of a global."""
    while address.op is not None and address.op.name in _DERIVING:
        address = address.op.operands[0]
    return address.symbol if isinstance(address, Address) else address
