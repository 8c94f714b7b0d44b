"""`inline-in-loops`: inlines small procedures that call nothing, keeping their no-alias facts.

LLVM would inline them too, but then knows nothing of how the callee's accesses relate to the
caller's: module variables and descriptors are read again in every iteration. Here a dummy's keys
become its actual argument's, and what both reach by name keeps its key.
"""

from collections.abc import Container

from ftn.ir.core import Address, Label, Op, Region, Value, clone, functions_of, substitute, walk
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


def _variable_of(key: str) -> str:
    """A key starts with its variable's; those of components add to it."""
    return key.partition("%")[0].partition(":")[0]


def _declared(function: Op) -> dict[str, Value | None]:
    """The storage of each variable; None for a name that several have."""
    roots: dict[str, Value | None] = {}
    for op in walk(function.body.ops):
        if op.name == "hlfir.declare" and (name := op.attrs.get("name")):
            roots[name] = None if name in roots else root_of(op.operands[0])
    return roots


def _keys_in_caller(call: Op, function: Op, hidden: Container[str]) -> dict[str, str | None]:
    """What each of the callee's keys becomes. `hidden` names mean something else in the caller."""
    declared, actuals = _declared(function), call.attrs.get("aliases", {})
    suffix = Label().number
    keys: dict[str, str | None] = {}
    for op in walk(function.body.ops):
        if (key := op.attrs.get("alias")) is None:
            continue
        name = _variable_of(key)
        root, outer = declared.get(name), None
        if name not in declared:
            # A TARGET dummy may be any variable, and scopes see a common block differently.
            outer = None if name.startswith(("*", "/")) or name in hidden else name
        elif root is not None and name in actuals:
            outer = None if key != name and actuals[name].startswith("*") else actuals[name]
        elif op.name != "fir.copy" and root is root_of(op.operands[-1]):
            if isinstance(root, Address):
                outer = root.symbol
            elif is_local(root):
                outer = f"{name}.{suffix}"
        mapped = outer and outer + key.removeprefix(name)
        keys[key] = mapped if keys.get(key, mapped) == mapped else None
    return keys


def _loses_facts(function: Op, keys: dict[str, str | None]) -> bool:
    """Whether LLVM, which keeps a callee's facts among themselves, would do better."""
    ops = list(walk(function.body.ops))
    lost = [op for op in ops if "alias" in op.attrs and keys[op.attrs["alias"]] is None]
    has_loop = any(op.name in LOOPS for op in ops)
    stores = [op for op in lost if op.name != "fir.load"]
    is_merged = len(set(keys.values())) < len(keys)
    return (has_loop and (bool(lost) or is_merged)) or len({op.attrs["alias"] for op in stores}) > 1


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
            made[-1].attrs["starts"] = (1 << len(element.operands) // 3) - 1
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
        self, call: Op, hidden: Container[str], replaced: dict[Value, Value]
    ) -> list[Op] | None:
        function = self._callee(call)
        if function is None:
            return None
        keys = _keys_in_caller(call, function, hidden)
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
                op.attrs.pop("name", None)  # it names none of the caller's variables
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
                expansion = self._expansion(op, hidden, replaced) if is_candidate else None
                room -= len(expansion or ())
                ops += [op] if expansion is None else expansion
            region.ops = ops

        expand(function.body, everywhere)
        if replaced:
            substitute(function.body.ops, replaced)


def inline_in_loops(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    if "observes_arithmetic" in module.attrs:
        return
    inliner = _Inliner(module)
    for function in functions_of(module):
        inliner.visit(function)
