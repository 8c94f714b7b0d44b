"""Addresses that a program holds as numbers: C pointers and Cray pointers.

In code that a kernel may run, `sim` looks at each, so as to stop at one of the host's.
"""

from ftn.ir.core import NULL, Value
from ftn.ir.types import PTR
from ftn.lower.context import Context


def _is_checked(ctx: Context) -> bool:
    return ctx.module.unit.has_device_code and not ctx.options.is_device_runtime


def from_number(ctx: Context, number: Value, name: str) -> Value:
    """The address at which the pointer or pointee of that name is to be used."""
    b, address = ctx.b, ctx.b.convert(number, PTR)
    if not _is_checked(ctx):
        return address
    arguments = address, b.string(name.encode()), b.where()
    return b.call("pyf_device_checked_address", PTR, *arguments, pure=True)


def note_taken(ctx: Context, address: Value = NULL) -> None:
    """The address becomes a number. Without one, C has given a number."""
    if _is_checked(ctx):
        ctx.b.runtime("pyf_device_takes_address", address)
