"""Checks that IR is well formed: shapes, types, the scope of values, and branch targets."""

from collections.abc import Callable

from ftn.ir.core import Const, Label, Op, Region, Value, walk
from ftn.ir.ops import definition
from ftn.ir.types import I1, I8, I64, PTR, Type
from ftn.support.diagnostics import CompileError

# The types of the first operands; None allows any.
_OPERAND_TYPES: dict[str, tuple[Type | None, ...]] = {
    "fir.call": (PTR,),
    "fir.allocmem": (I64,),
    "fir.freemem": (PTR,),
    "fir.load": (PTR,),
    "fir.store": (None, PTR),
    "hlfir.assign": (None, PTR),
    "fir.copy": (PTR, PTR, I64),
    "fir.fill": (PTR, I8, I64),
    "fir.atomic_rmw": (PTR,),
    "fir.cmpxchg": (PTR,),
    "fir.coordinate_of": (PTR, I64),
    "fir.if": (I1,),
    "cf.cond_br": (I1,),
    "arith.select": (I1,),
}
_FLOAT_ARITHMETIC = {"addf", "subf", "mulf", "divf", "remf", "negf", "cmpf"}


def _types(values: list[Value]) -> list[Type]:
    return [value.type for value in values]


def _check_loop(op: Op) -> str | None:
    kinds = set(_types(op.operands + op.body.args + op.results))
    if len(op.body.args) != 1 or len(kinds) != 1 or not op.operands[0].type.is_integer:
        return "needs bounds, step and one index of a single integer type"
    return None


def _check_if(op: Op) -> str | None:
    for region in op.regions if op.results else ():
        last = region.ops[-1] if region.ops else op
        if last.name != "fir.result" or _types(last.operands) != _types(op.results):
            return f"needs each region to end in a fir.result of {_types(op.results)}"
    return None


def _check_designate(op: Op) -> str | None:
    wanted = [PTR] + [I64] * (len(op.operands) // 3 * 3)
    return None if _types(op.operands) == wanted else "needs an address, then triples of i64"


def _check_elemental(op: Op) -> str | None:
    fits = _types(op.operands) == _types(op.body.args) == [I64] * len(op.operands)
    return None if fits else "needs an i64 extent and an i64 index for each dimension"


def _check_aggregate(op: Op) -> str | None:
    fits = _types(op.operands) == list(op.result.type.members)
    return None if fits else f"cannot make {op.result.type} of {_types(op.operands)}"


def _check_convert(op: Op) -> str | None:
    return "takes scalars" if op.result.type.members or op.operands[0].type.members else None


def _check_function(op: Op) -> str | None:
    wanted = [op.attrs["result"]] if op.attrs.get("result") else []
    for nested in walk(op.body.ops):
        if nested.name == "func.return" and _types(nested.operands) != wanted:
            return f"gives {wanted}, but returns {_types(nested.operands)}"
    return None


def _check_arithmetic(op: Op) -> str | None:
    mnemonic, type = op.name.removeprefix("arith."), op.operands[-1].type
    if mnemonic in ("select", "bitcast"):
        return None
    is_address_test = mnemonic == "cmpi" and type is PTR
    if not (type.is_float if mnemonic in _FLOAT_ARITHMETIC else type.is_integer or is_address_test):
        return f"does not take {type}"
    gives = I1 if mnemonic.startswith("cmp") else type
    return None if op.result.type is gives else f"gives {gives}, not {op.result.type}"


_CHECKS: dict[str, Callable[[Op], str | None]] = {
    "fir.do_loop": _check_loop,
    "fir.if": _check_if,
    "hlfir.designate": _check_designate,
    "hlfir.elemental": _check_elemental,
    "fir.aggregate": _check_aggregate,
    "fir.convert": _check_convert,
    "func.func": _check_function,
}


def _fault(op: Op) -> str | None:
    known = definition(op.name)
    if known is None:
        return "is not a known operation"
    for noun, wanted, found in (
        ("operands", known.operands, op.operands),
        ("results", known.results, op.results),
        ("regions", known.regions, op.regions),
    ):
        if wanted is not None and wanted != len(found):
            return f"takes {wanted} {noun}, not {len(found)}"
    for number, operand in enumerate(op.operands):
        if not isinstance(operand, Value):
            return f"has {operand!r} for operand {number}"
        if isinstance(operand, Const) and operand.type.members:
            return f"has a constant of type {operand.type}"
    for operand, type in zip(op.operands, _OPERAND_TYPES.get(op.name, ()), strict=False):
        if type is not None and operand.type is not type:
            return f"has an operand of type {operand.type} in place of {type}"
    check = _check_arithmetic if op.name.startswith("arith.") else _CHECKS.get(op.name)
    return (known.verify and known.verify(op)) or (check and check(op)) or None


def _reject(op: Op, fault: str) -> CompileError:
    return CompileError(op.loc, f"'{op.name}' {fault}")


def _verify_region(region: Region, visible: set[Value], labels: set[Label]) -> None:
    own_labels = [op.attrs["label"] for op in region.ops if op.name == "cf.label"]
    for op in region.ops:
        if op.name == "cf.label":
            if op.attrs["label"] in labels:
                raise _reject(op, "defines a label twice")
            labels.add(op.attrs["label"])
    visible.update(region.args)
    for op in region.ops:
        if fault := _fault(op):
            raise _reject(op, fault)
        for number, operand in enumerate(op.operands):
            if operand.__class__ is Value and operand not in visible:
                source = f"of '{operand.op.name}'" if operand.op else "of a region"
                raise _reject(op, f"uses a value {source} outside its region (operand {number})")
        if not labels.issuperset(op.attrs.get("targets", ())):
            raise _reject(op, "branches to a label outside the regions around it")
        for nested in op.regions:
            _verify_region(nested, visible, labels)
        if not visible.isdisjoint(op.results):
            raise _reject(op, "stands in two places")
        visible.update(op.results)
    visible.difference_update(region.args, *(op.results for op in region.ops))
    labels.difference_update(own_labels)


def verify(module: Op) -> None:
    """Raises an error at the first malformed operation."""
    symbols: set[str] = set()
    for op in module.body.ops:
        name = op.attrs.get("sym_name")
        if name is None:
            raise _reject(op, "stands outside any function")
        if op.attrs.get("linkage") != "external":
            if name in symbols:
                raise _reject(op, f"defines '{name}' twice")
            symbols.add(name)
    _verify_region(module.body, set(), set())
