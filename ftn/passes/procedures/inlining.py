"""`inline-in-loops`: inlines small procedures that call nothing, keeping their no-alias facts.

LLVM would inline them too, but then knows nothing of how the callee's accesses relate to the
caller's: module variables and descriptors are read again in every iteration. Here a dummy's keys
become its actual argument's, and what both reach by name keeps its key.
"""

from collections.abc import Container

from ftn.ir.aliasing import AliasClass, Origin, temporary_class
from ftn.ir.core import Address, Op, Region, Value, clone, find, substitute, walk
from ftn.ir.dialects import fir, hlfir
from ftn.ir.dialects.func import functions_of
from ftn.ir.effects import ANYWHERE, LOOPS, is_local, place_written, root_of
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_LARGEST_CALLEE = 250  # operations
_MOST_GROWTH = 5_000  # of one caller
_SPECIAL = ("by_value", "constructor", "convention")


def _is_inlinable(function: Op) -> bool:
    attrs, body = function.attrs, function.body.ops
    if attrs.get("inline") == "never" or attrs.get("linkage") == "weak" or attrs.keys() & _SPECIAL:
        return False
    if not body or body[-1].name != "func.return":
        return False
    for size, op in enumerate(walk(body[:-1])):
        is_unknown = op.name not in ("fir.copy", "fir.fill") and place_written(op) is ANYWHERE
        if size > _LARGEST_CALLEE or is_unknown or op.name in ("func.return", "fir.allocmem"):
            return False
    return True


def _fits(call: Op, function: Op) -> bool:
    """Old codes call procedures with the wrong arguments."""
    given = [value.type for value in (*call.operands[1:], *call.results)]
    wanted = [value.type for value in (*function.body.args, *function.body.ops[-1].operands)]
    return given == wanted and len(call.operands) - 1 == len(function.body.args)


def _declared(function: Op) -> dict[str, Value | None]:
    """The storage of each variable; None for a name that several have."""
    roots: dict[str, Value | None] = {}
    for op in find(hlfir.Declare, function.body.ops):
        if op.variable is not None:
            roots[op.variable] = None if op.variable in roots else root_of(op.base)
    return roots


_Classes = dict[AliasClass, AliasClass | None]


def _classes_in_caller(call: fir.Call, function: Op, hidden: Container[str]) -> _Classes:
    """What the callee's classes become. `hidden` names mean something else in the caller."""
    declared = _declared(function)
    fresh: dict[str, AliasClass] = {}

    def whole_of(alias: AliasClass, address: Value) -> AliasClass | None:
        if alias.origin in (Origin.TARGET, Origin.COMMON):
            return None  # a dummy may be any target, and scopes divide a block differently
        name = alias.path[0]
        if alias.origin is not Origin.VARIABLE or name not in declared:
            return None if alias.origin is Origin.VARIABLE and name in hidden else alias.whole
        root, actual = declared[name], call.aliases.get(name)
        if root is not None and actual is not None:
            is_part_of_target = actual.origin is Origin.TARGET and alias != alias.whole
            return None if is_part_of_target else actual
        if root is not root_of(address):
            return None
        if isinstance(root, Address):
            return AliasClass(Origin.GLOBAL, (root.symbol,))
        return fresh.setdefault(name, temporary_class(name)) if is_local(root) else None

    classes: _Classes = {}
    for op in find(fir.Access, function.body.ops):
        if op.alias is not None:
            whole = whole_of(op.alias, op.address)
            mapped = whole and op.alias.moved_to(whole)
            classes[op.alias] = mapped if classes.get(op.alias, mapped) == mapped else None
    return classes


def _loses_facts(function: Op, classes: _Classes) -> bool:
    """Whether LLVM, which keeps a callee's facts among themselves, would do better."""
    ops = function.body.ops
    lost = [op for op in find(fir.Access, ops) if op.alias and classes[op.alias] is None]
    is_merged = len(set(classes.values())) < len(classes)
    if any(find(fir.Loop, ops)) and (lost or is_merged):
        return True
    return len({op.alias for op in lost if isinstance(op, fir.Store)}) > 1


def _start_sequences(function: Op, given: dict[Value, Value]) -> list[Op]:
    """Where an array dummy is given an element, its subscripts may go on past that element's."""
    made: list[Op] = []
    bases = (op.operands[0].op for op in walk(function.body.ops) if op.name == "hlfir.designate")
    arrays = {op.operands[0] for op in bases if op is not None and op.name == "hlfir.declare"}
    for dummy, actual in given.items():
        element = actual.op
        if element is None or element.name != "hlfir.designate" or "starts" in element.attrs:
            continue
        if dummy in arrays:
            made += clone([element], {})
            made[-1].attrs.update(starts=(1 << len(element.operands) // 3) - 1, is_sequence=True)
            given[dummy] = made[-1].result
    return made


class _Inliner:
    def __init__(self, module: Op) -> None:
        self._functions = {op.attrs["sym_name"]: op for op in functions_of(module)}
        self._inlinable: dict[Op, bool] = {}

    def _callee(self, call: Op) -> Op | None:
        target = call.operands[0]
        function = self._functions.get(target.symbol) if isinstance(target, Address) else None
        if function is None:
            return None
        if function not in self._inlinable:
            self._inlinable[function] = False  # while it is being looked at, for recursion
            if sum(1 for _ in walk(function.body.ops)) <= _LARGEST_CALLEE:
                self.visit(function, everywhere=True)
                self._inlinable[function] = _is_inlinable(function)
        return function if self._inlinable[function] and _fits(call, function) else None

    def _expansion(
        self, call: fir.Call, hidden: Container[str], replaced: dict[Value, Value]
    ) -> list[Op] | None:
        function = self._callee(call)
        if function is None:
            return None
        keys = _classes_in_caller(call, function, hidden)
        if _loses_facts(function, keys):
            return None
        given = dict(zip(function.body.args, call.operands[1:], strict=True))
        *ops, leaving = _start_sequences(function, given) + clone(function.body.ops, given)
        replaced.update(zip(call.results, leaving.operands, strict=True))
        targets = set()
        for op in walk(ops):
            targets.update(op.attrs.get("targets", ()))
            if "alias" in op.attrs and (key := keys[op.attrs.pop("alias")]) is not None:
                op.attrs["alias"] = key
            elif op.name == "hlfir.declare":
                op.attrs.pop("variable", None)  # it names none of the caller's variables
        return [op for op in ops if op.name != "cf.label" or op.attrs["label"] in targets]

    def visit(self, function: Op, everywhere: bool = False) -> None:
        replaced: dict[Value, Value] = {}
        room = _MOST_GROWTH
        is_internal = "source_name" in function.attrs and function.attrs["linkage"] == "internal"
        hidden = _declared(function) if is_internal else ()

        def expand(region: Region, is_hot: bool) -> None:
            nonlocal room
            ops = []
            for op in region.ops:
                for nested in op.regions:
                    expand(nested, is_hot or op.name in LOOPS)
                is_candidate = is_hot and op.name == "fir.call" and room > 0
                if is_candidate:
                    op.operands = [replaced.get(operand, operand) for operand in op.operands]
                expansion = (
                    self._expansion(op, hidden, replaced)
                    if is_candidate and isinstance(op, fir.Call)
                    else None
                )
                room -= len(expansion or ())
                ops += [op] if expansion is None else expansion
            region.ops = ops

        expand(function.body, everywhere)
        if replaced:
            substitute(function.body.ops, replaced)


def inline_in_loops(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    inliner = _Inliner(module)
    for function in functions_of(module):
        inliner.visit(function)
