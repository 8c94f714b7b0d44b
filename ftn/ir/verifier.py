"""Checks that IR is well formed: each operation against its declaration, and values and labels
against their scopes."""

from collections.abc import Mapping, Sequence
from functools import cache
from types import UnionType
from typing import (
    Any,
    ClassVar,
    Literal,
    NamedTuple,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

from ftn.ir.core import Branch, Const, Label, Mark, Op, Operand, Operands, Region, Value
from ftn.ir.dialects.func import Module, Symbol
from ftn.support.diagnostics import CompileError

_hints = cache(get_type_hints)


class _Declaration(NamedTuple):
    operands: list[Operand]
    rest: list[Operands]  # at most one
    attributes: dict[str, Any]  # their types
    required: list[str]


@cache
def _declaration(kind: type) -> _Declaration:
    members = {name: value for base in kind.__mro__[::-1] for name, value in vars(base).items()}
    attributes = {n: hint for n, hint in _hints(kind).items() if get_origin(hint) is not ClassVar}
    return _Declaration(
        [member for member in members.values() if isinstance(member, Operand)],
        [member for member in members.values() if isinstance(member, Operands)],
        attributes,
        [name for name in attributes if name not in members],
    )


def _conforms(value: Any, hint: Any) -> bool:
    origin, parts = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return any(_conforms(value, part) for part in parts)
    if origin is Literal:
        return value in parts
    if origin is Sequence:
        return isinstance(value, list | tuple) and all(_conforms(item, *parts) for item in value)
    if origin in (Mapping, dict):
        return isinstance(value, Mapping) and all(
            _conforms(key, parts[0]) and _conforms(item, parts[1]) for key, item in value.items()
        )
    if is_typeddict(hint):
        fields = _hints(hint)
        has_keys = isinstance(value, dict) and hint.__required_keys__ <= value.keys() <= set(fields)
        return has_keys and all(_conforms(item, fields[key]) for key, item in value.items())
    return hint is Any or isinstance(value, hint)


def _operand_fault(op: Op, declared: _Declaration) -> str | None:
    wanted, found = len(declared.operands), len(op.operands)
    if found < wanted or (found > wanted and not declared.rest):
        return f"takes {wanted} operands{' or more' * bool(declared.rest)}, not {found}"
    for number, operand in enumerate(op.operands):
        if not isinstance(operand, Value):
            return f"has {operand!r} for operand {number}"
        if isinstance(operand, Const) and operand.type.members:
            return f"has a constant of type {operand.type}"
    typed = [(op.operands[each.position], each.type) for each in declared.operands]
    typed += [(operand, rest.type) for rest in declared.rest for operand in op.operands[rest.span]]
    for operand, type in typed:
        if type is not None and operand.type is not type:
            return f"has an operand of type {operand.type} in place of {type}"
    return None


def _attribute_fault(op: Op, declared: _Declaration) -> str | None:
    for name, value in op.attrs.items():
        if name not in declared.attributes:
            return f"has no attribute '{name}'"
        if not _conforms(value, declared.attributes[name]):
            return f"cannot have {value!r} for '{name}'"
    return next((f"needs a {name}" for name in declared.required if name not in op.attrs), None)


def _fault(op: Op) -> str | None:
    for noun, wanted, found in (
        ("results", op.result_count, op.results),
        ("regions", op.region_count, op.regions),
    ):
        if wanted is not None and wanted != len(found):
            return f"takes {wanted} {noun}, not {len(found)}"
    declared = _declaration(op.__class__)  # type: ignore[arg-type]
    return _operand_fault(op, declared) or _attribute_fault(op, declared) or op.fault()


def _reject(op: Op, fault: str) -> CompileError:
    return CompileError(op.loc, f"'{op.name}' {fault}")


def _verify_region(region: Region, visible: set[Value], labels: set[Label]) -> None:
    for op in region.ops:
        if fault := _fault(op):
            raise _reject(op, fault)
        if isinstance(op, Mark):
            if op.label in labels:
                raise _reject(op, "defines a label twice")
            labels.add(op.label)
    visible.update(region.args)
    for op in region.ops:
        for number, operand in enumerate(op.operands):
            if operand.__class__ is Value and operand not in visible:
                source = f"of '{operand.op.name}'" if operand.op else "of a region"
                raise _reject(op, f"uses a value {source} outside its region (operand {number})")
        if isinstance(op, Branch) and not labels.issuperset(op.targets):
            raise _reject(op, "branches to a label outside the regions around it")
        for nested in op.regions:
            _verify_region(nested, visible, labels)
        if not visible.isdisjoint(op.results):
            raise _reject(op, "stands in two places")
        visible.update(op.results)
    visible.difference_update(region.args, *(op.results for op in region.ops))
    labels.difference_update(op.label for op in region.ops if isinstance(op, Mark))


def verify(module: Module) -> None:
    """Raises an error at the first malformed operation."""
    if fault := _fault(module):
        raise _reject(module, fault)
    _verify_region(module.body, set(), set())
    symbols: set[str] = set()
    for op in module.body.ops:
        if not isinstance(op, Symbol):
            raise _reject(op, "stands outside any function")
        if op.linkage != "external":
            if op.sym_name in symbols:
                raise _reject(op, f"defines '{op.sym_name}' twice")
            symbols.add(op.sym_name)
