"""`inline-in-loops`: inlines small leaf procedures into loops, keeping their no-alias facts.

    do i = 1, n                      do i = 1, n
      call scale(a(i))       =>        a(i) = a(i) * factor     ! known not to change `factor`
    end do                           end do

LLVM would inline them too, but then knows nothing of how the callee's accesses relate to the
caller's: module variables and descriptors are read again in every iteration. Here a dummy takes the
alias class of its actual argument, and what both procedures reach by name keeps its class.

It is legal if the linker cannot replace the callee, and the call's arguments match its dummies.
"""

from collections.abc import Container
from itertools import islice

from ftn.ir.aliasing import AliasClass, Origin, temporary_class
from ftn.ir.core import Address, Label, Op, Region, Value, clone, find, substitute, walk
from ftn.ir.dialects import cf, fir, func, hlfir
from ftn.ir.dialects.func import Function, functions_of
from ftn.ir.effects import ANYWHERE, is_local, place_written, root_of
from ftn.ir.types import I64, PTR
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options
from ftn.support.source import InlinedFile, Location, SourceFile

# In operations. LLVM inlines callees of up to about the first size, and this pass of the second.
LARGEST_FOR_LLVM, _LARGEST_CALLEE = 400, 250
# A callee without loops may be longer, if most of it finds elements: LICM will take that away.
_LARGEST_STRAIGHT, _MOST_WORK = 2000, 150
_MOST_GROWTH = 6_000  # of one caller


def _is_work(op: Op) -> bool:
    if isinstance(op, fir.Load):
        return op.type not in (I64, PTR)
    return not op.is_pure or op.result.type.is_float


def is_small(function: Function) -> bool:
    real = (op for op in walk(function.body.ops) if not isinstance(op, fir.Declare))
    ops = list(islice(real, _LARGEST_STRAIGHT + 1))
    if len(ops) <= _LARGEST_CALLEE:
        return True
    if len(ops) > _LARGEST_STRAIGHT or any(isinstance(op, fir.Loop) for op in ops):
        return False
    return sum(map(_is_work, ops)) <= _MOST_WORK


def _is_inlinable(function: Function) -> bool:
    body = function.body.ops
    is_special = function.by_value or function.constructor or function.convention
    if function.inline == "never" or function.linkage == "weak" or is_special:
        return False
    if not body or not isinstance(body[-1], func.Return):
        return False
    for op in walk(body[:-1]):
        is_unknown = not isinstance(op, fir.BlockWrite) and place_written(op) is ANYWHERE
        if is_unknown or isinstance(op, func.Return):
            return False
    return is_small(function)


def _fits(call: fir.Call, function: Function) -> bool:
    """Whether the types agree, which they need not under an implicit interface."""
    given = [value.type for value in (*call.arguments, *call.results)]
    wanted = [value.type for value in (*function.body.args, *function.body.ops[-1].operands)]
    return given == wanted and len(call.arguments) == len(function.body.args)


def _declared(function: Function) -> dict[str, Value | None]:
    """The storage of each variable; None for a name that several have."""
    roots: dict[str, Value | None] = {}
    for op in find(hlfir.Declare, function.body.ops):
        if op.variable is not None:
            roots[op.variable] = None if op.variable in roots else root_of(op.base)
    return roots


_Classes = dict[AliasClass, AliasClass | None]


def _classes_in_caller(call: fir.Call, function: Function, hidden: Container[str]) -> _Classes:
    """What the callee's classes become. `hidden` names mean something else in the caller."""
    declared = _declared(function)
    fresh: dict[str, AliasClass] = {}
    # During the call, pointers reach whatever a TARGET dummy is given, be it a target or not.
    has_same_targets = all(
        call.aliases.get(n) == each for n, each in function.target_classes.items()
    )

    def whole_of(alias: AliasClass, address: Value) -> AliasClass | None:
        if alias.origin is Origin.COMMON:
            return None  # scopes divide a block differently
        if alias.origin is Origin.TARGET:
            return alias.whole if has_same_targets else None
        name = alias.path[0]
        if alias.origin is not Origin.VARIABLE or name not in declared:
            return None if alias.origin is Origin.VARIABLE and name in hidden else alias.whole
        root, actual = declared[name], call.aliases.get(function.dummies.get(name, -1))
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


def _loses_facts(function: Function, classes: _Classes) -> bool:
    """Whether LLVM, which keeps a callee's facts among themselves, would do better."""
    ops = function.body.ops
    lost = [op for op in find(fir.Access, ops) if op.alias and classes[op.alias] is None]
    is_merged = len(set(classes.values())) < len(classes)
    if any(find(fir.Loop, ops)) and (lost or is_merged):
        return True
    return len({op.alias for op in lost if isinstance(op, fir.Store)}) > 1


def _start_sequences(function: Function, given: dict[Value, Value]) -> list[Op]:
    """Where an array dummy is given an element, its subscripts may go on past that element's."""
    made: list[Op] = []
    bases = (op.base.op for op in find(hlfir.Designate, function.body.ops))
    arrays = {op.base for op in bases if isinstance(op, hlfir.Declare)}
    for dummy, actual in given.items():
        element = actual.op
        if not isinstance(element, hlfir.Designate) or element.starts:
            continue
        if dummy in arrays:
            (start,) = clone([element], {})
            start.starts, start.is_sequence = (1 << len(element.subscripts)) - 1, True
            made.append(start)
            given[dummy] = start.result
    return made


def _as_debugger_sees(ops: list[Op], call: fir.Call, function: Function) -> list[Op]:
    """The callee keeps its frame and lines, but not its variables, which would stay in memory."""
    files: dict[SourceFile, InlinedFile] = {}

    def inlined(loc: Location) -> Location:
        file = loc.file
        if file not in files and isinstance(file, InlinedFile):
            files[file] = InlinedFile(file, file.procedure, file.heading, inlined(file.call))
        elif file not in files:
            name = function.source_name or function.sym_name
            files[file] = InlinedFile(file, name, function.loc, call.loc)
        return loc._replace(file=files[file])

    whole = Region(ops=ops)
    for region in [whole, *(region for op in walk(ops) for region in op.regions)]:
        region.ops = [op for op in region.ops if not isinstance(op, fir.Declare)]
        for op in region.ops:
            op.loc = inlined(op.loc)
    return whole.ops


class _Inliner:
    def __init__(self, module: func.Module, tells_debugger: bool) -> None:
        self._tells_debugger = tells_debugger
        self._functions = {op.sym_name: op for op in functions_of(module)}
        self._inlinable: dict[Op, bool] = {}

    def _callee(self, call: fir.Call) -> Function | None:
        function = self._functions.get(call.symbol or "")
        if function is None:
            return None
        if function not in self._inlinable:
            self._inlinable[function] = False  # while it is being looked at, for recursion
            if is_small(function):
                self.visit(function, everywhere=True)
                self._inlinable[function] = _is_inlinable(function)
        return function if self._inlinable[function] and _fits(call, function) else None

    def _expansion(
        self, call: fir.Call, hidden: Container[str], replaced: dict[Value, Value]
    ) -> list[Op] | None:
        function = self._callee(call)
        if function is None:
            return None
        classes = _classes_in_caller(call, function, hidden)
        if _loses_facts(function, classes):
            return None
        given = dict(zip(function.body.args, call.arguments, strict=True))
        *ops, leaving = _start_sequences(function, given) + clone(function.body.ops, given)
        replaced.update(zip(call.results, leaving.operands, strict=True))
        targets: set[Label] = set()
        for op in walk(ops):
            if isinstance(op, cf.Branch):
                targets.update(op.targets)
            elif isinstance(op, fir.Access) and (alias := op.alias) is not None:
                del op.alias
                if classes[alias] is not None:
                    op.alias = classes[alias]
            elif isinstance(op, hlfir.Declare) and op.variable is not None:
                del op.variable  # it names none of the caller's variables
        ops = [op for op in ops if not isinstance(op, cf.Mark) or op.label in targets]
        return _as_debugger_sees(ops, call, function) if self._tells_debugger else ops

    def visit(self, function: Function, everywhere: bool = False) -> None:
        replaced: dict[Value, Value] = {}
        room = _MOST_GROWTH
        is_internal = function.source_name is not None and function.linkage == "internal"
        hidden = _declared(function) if is_internal else ()

        def expand(region: Region, is_hot: bool) -> None:
            nonlocal room
            ops = []
            for op in region.ops:
                for nested in op.regions:
                    expand(nested, is_hot or isinstance(op, fir.Loop))
                expansion = None
                if is_hot and isinstance(op, fir.Call) and room > 0:
                    op.operands = [replaced.get(operand, operand) for operand in op.operands]
                    expansion = self._expansion(op, hidden, replaced)
                room -= len(expansion or ())
                ops += [op] if expansion is None else expansion
            region.ops = ops

        expand(function.body, everywhere)
        if replaced:
            substitute(function.body.ops, replaced)


def inline_in_loops(module: func.Module, options: Options, diagnostics: Diagnostics) -> None:
    inliner = _Inliner(module, options.debug_info)
    for function in functions_of(module):
        inliner.visit(function)
