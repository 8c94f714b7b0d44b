"""What device code can reach from its variables, through components and through calls.

    r(i) = rows(i)%c(1) + weight(cell)      rows:  the data of `c`, in each element
                                            cell:  whatever argument 1 of `weight` reaches
                                            also:  the global variables of `weight`

The answer is a graph, which the runtime lays over the host's data to find what to map. A `Reach`
describes the objects of one designator. What other files know is referred to by a key, so no module
file has to carry it, and recursive types and procedures are just cycles.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import field
from typing import NamedTuple

from ftn.semantics import tree
from ftn.semantics.analysis import accesses, callees
from ftn.semantics.directives.nodes import Attribute, Sharing
from ftn.semantics.intrinsics import catalog
from ftn.semantics.tree import DerivedType, Expr, Procedure, Variable
from ftn.support.per_compilation import cache_per_compilation
from ftn.support.records import record


@record
class Reach:
    name: str = ""  # as messages spell the designator
    guard: DerivedType | None = None  # it applies only to this dynamic type and its extensions
    parts: dict[Variable, "Reach"] = field(default_factory=dict)  # components, or variables
    elements: dict[int, "Reach"] = field(default_factory=dict)  # by position in `subscripts`
    includes: dict["Reach | str", None] = field(default_factory=dict)
    reads: bool = False  # false if only its bounds or its status are asked for
    writes: bool = False
    moves: bool = False  # a pointer or allocatable may be given other data

    def part(self, variable: Variable) -> "Reach":
        if variable not in self.parts:
            name = f"{self.name}%{variable.name}" if self.name else variable.name
            self.parts[variable] = Reach(name)
        return self.parts[variable]


def is_holder(variable: Variable) -> bool:
    is_data = variable.type.category is not tree.Category.PROCEDURE
    return is_data and (variable.allocatable or variable.pointer) and variable.residence != "device"


def is_deep(type: tree.Type) -> bool:
    """Whether its objects may lead to data outside their own storage."""
    return type.polymorphic or (type.derived is not None and _has_holders(type.derived))


@cache_per_compilation
def _has_holders(derived: DerivedType) -> bool:
    return any(map(is_holder, tree.owned_components(derived))) or _has_pointers(derived)


def _has_pointers(derived: DerivedType) -> bool:
    owners = [derived, *(each.type.derived for each in tree.owned_components(derived))]
    return any(c.pointer and is_holder(c) for each in owners if each for c in each.components)


@cache_per_compilation
def _wholes() -> dict[tuple[DerivedType, bool], Reach]:
    return {}


def whole(type: tree.Type, is_replaced: bool = False) -> Reach | str:
    """All that belongs to a value: its allocatable components at any depth."""
    derived, known = type.derived, _wholes()
    if derived is None or type.polymorphic:
        return _family_key(derived, is_replaced)
    if (derived, is_replaced) not in known:
        found = known[derived, is_replaced] = Reach(derived.name)
        for component in derived.components:
            if component.pointer and is_holder(component) and is_replaced:
                found.part(component).moves = True
            elif not component.pointer and (component.allocatable or is_deep(component.type)):
                part = found.part(component)
                part.reads, part.writes = True, is_replaced
                part.moves = is_replaced and component.allocatable
                if is_deep(component.type):
                    part.includes[whole(component.type, is_replaced)] = None
    return known[derived, is_replaced]


def _family_key(derived: DerivedType | None, is_replaced: bool) -> str:
    root = list(tree.ancestry(derived))[-1].link_name if derived else "*"
    return f"{root} {'replaced' if is_replaced else 'read'}"


def _argument_key(key: str, position: int, type: tree.Type) -> str:
    """Unrelated procedures share a pointer's key, so there the type must agree too."""
    if not key.startswith("*") or type.derived is None:
        return f"{key} #{position}"
    return f"{key} #{position} {list(tree.ancestry(type.derived))[-1].link_name}"


def _key_of(call: tree.Call) -> str:
    if call.callee is None:
        return call.procedure.link_name
    if isinstance(call.callee, tree.Dispatch) and (derived := call.callee.object.type.derived):
        return tree.binding_key(derived, call.callee.slot)
    return tree.pointer_key(call.procedure, len(call.arguments))


class Analysis:
    """Of some statements. `root` has their variables as its parts, and includes their callees.

    `fixed` are integer variables whose values the host knows. They let `tiles(t)%u` stand for the
    `u` of one element, and not for that of each.
    """

    def __init__(self, body: Sequence[tree.Node], fixed: Iterable[Variable] = ()) -> None:
        self.root = Reach()
        self.subscripts: list[Variable | int] = []
        self._fixed = set(fixed)
        self._named: set[tree.Node | None] = set()  # they do not stand for a whole value
        self._inquired: set[tree.Node] = set()
        self._written = {each.designator for each in accesses.accesses(body) if each.writes}
        for node in tree.walk(body):
            self._visit(node)

    def _visit(self, node: tree.Node) -> None:
        for callee in callees.of(node):
            self._add_callee(callee)
        match node:
            case tree.VariableRef() | tree.ComponentRef():
                self._designator(node)
            case tree.Call():
                self._call(node)
            case tree.IntrinsicCall():
                self._intrinsic(node)
            case tree.Assign():
                self._replace(node.target)
                if node.target.type.derived and _has_pointers(node.target.type.derived):
                    self._alias(node.value, self._find(node.target))
            case tree.PointerAssign():
                self._associate(node)
            case tree.Allocation():
                self._replace(node.object, moves_pointer=True)
            case tree.Deallocate():
                for each in node.objects:
                    self._replace(each, moves_pointer=True)
            case tree.Associate():
                for variable in node.variables:
                    self._name(variable.selector, variable)
            case tree.SelectType() | tree.SelectRank():
                for guard in node.guards:
                    self._name(node.selector, guard.variable)
                    self.root.part(guard.variable).guard = guard.variable.type.derived
            case tree.Block():
                self.declare(node.scope)
            case tree.LoopRange():
                self.root.part(node.variable).reads = self.root.part(node.variable).writes = True
            case Sharing() if node.has_copy and node.attribute is not Attribute.MAPPED:
                self._copy(node)

    def declare(self, scope: tree.Scope) -> None:
        """Adds what entering and leaving a scope does."""
        for callee in callees.at_end_of(scope):
            self._add_callee(callee)
        for variable in scope.variables:
            for node in tree.walk(tree.specification_expressions(variable)):
                self._visit(node)
            if variable.dummy and (variable.value or variable.intent == "out"):
                self._use_whole(self.root.part(variable), variable.type, not variable.value)

    def _add_callee(self, callee: callees.Callee) -> None:
        if not callee.is_indirect:
            self.root.includes[callee.procedure.link_name] = None

    def _copy(self, entry: Sharing) -> None:
        """A private copy is allocated like its original."""
        variable = entry.variable
        if not variable.pointer and is_deep(variable.type):
            self.root.part(variable).reads = True
            self._use_whole(self.root.part(variable), variable.type)
            if entry.last or entry.operator is not None:
                self.root.part(variable).writes = True
                self._use_whole(self.root.part(variable), variable.type, is_replaced=True)
            for callee in callees.of_copy(variable.type, entry):
                self._add_callee(callee)

    def _path(self, expr: Expr | None) -> list[tuple[Variable, Reach]]:
        parts = tree.parts(expr) if expr is not None and tree.base_variable(expr) else []
        found, owner = [], self.root
        for part in parts:
            owner = owner.part(tree.named_by(part))
            found.append((tree.named_by(part), owner))
            if part is not parts[-1] and (position := self._position(part)) is not None:
                owner = owner.elements.setdefault(position, Reach(owner.name))
        return found

    def _position(self, part: tree.VariableRef | tree.ComponentRef) -> int | None:
        subscript = part.subscripts[0] if part.subscripts and len(part.subscripts) == 1 else None
        value: Variable | int | None = None
        if isinstance(subscript, tree.VariableRef) and subscript.variable in self._fixed:
            value = subscript.variable
        elif isinstance(subscript, tree.Constant) and self._fixed and not subscript.shape:
            value = tree.constant_int(subscript)
        if value is not None and value not in self.subscripts:
            self.subscripts.append(value)
        return None if value is None else self.subscripts.index(value)

    def _find(self, expr: Expr | None) -> Reach | None:
        path = self._path(expr)
        return path[-1][1] if path else None

    def _designator(self, node: tree.VariableRef | tree.ComponentRef) -> None:
        is_named = node in self._named
        if isinstance(node, tree.ComponentRef):
            self._inquired.add(node.base)
        path = self._path(node)
        for _, each in path[:-1] if node in self._inquired else path:
            each.reads = True
        if not path or node in self._inquired:
            return
        if node in self._written:
            _mark_written(path)
        if not is_named:
            self._use_whole(path[-1][1], node.type)

    def _use_whole(self, reach: Reach, type: tree.Type, is_replaced: bool = False) -> None:
        if is_deep(type):
            reach.includes[whole(type, is_replaced)] = None

    def _replace(self, target: Expr | None, moves_pointer: bool = False) -> None:
        if target is not None and (path := self._path(target)):
            self._use_whole(path[-1][1], target.type, is_replaced=True)
            is_resized = bool(target.shape) or target.type.polymorphic or moves_pointer
            is_resized |= target.type.length is tree.Length.DEFERRED
            if (tree.is_allocatable(target) and is_resized) or moves_pointer:
                self._move(target)

    def _move(self, holder: Expr | None) -> None:
        if holder is not None and tree.is_mutable(holder) and (path := self._path(holder)):
            path[-1][1].moves = True
            _mark_written(path[:-1] if len(path) > 1 else path)

    def _alias(self, expr: Expr | None, other: Reach | str | None) -> None:
        if expr is not None and other and is_deep(expr.type) and (reach := self._find(expr)):
            reach.includes[other] = None

    def _name(self, selector: Expr | None, variable: Variable) -> None:
        self._named.add(selector)
        self._alias(selector, self.root.part(variable))

    def _associate(self, node: tree.PointerAssign) -> None:
        self._move(node.target)
        self._inquired.add(node.target)
        self._alias(node.value, self._find(node.target))
        # What callers do with a pointer that they are given is not known here.
        variable = tree.base_variable(node.target)
        if variable is not None and not (variable.result or variable.dummy):
            self._named.add(node.value)

    def _call(self, call: tree.Call) -> None:
        key = _key_of(call)
        self.root.includes[key] = None
        if isinstance(call.callee, tree.Dispatch):
            self._named.add(call.callee.object)
        for position, argument in enumerate(call.arguments):
            for each in tree.alternatives(argument):
                self._named.add(each)
                self._alias(each, _argument_key(key, position, each.type))
        for dummy, argument in tree.associations(call):
            if dummy and is_holder(dummy) and dummy.intent != "in":
                self._move(argument)

    def _intrinsic(self, call: tree.IntrinsicCall) -> None:
        self._inquired.update(accesses.inquired(call))
        if call.name in ("move_alloc", "c_f_pointer"):
            for argument in catalog.written_arguments(call):
                self._replace(argument, moves_pointer=True)


def _mark_written(path: Sequence[tuple[Variable, Reach]]) -> None:
    """The piece of memory that the last name is in: the last holder's data, or the variable."""
    for variable, reach in reversed(path):
        reach.writes = True
        if is_holder(variable):
            return


def of_procedure(procedure: Procedure) -> Reach:
    analysis = Analysis(procedure.body or [])
    assert procedure.inner is not None
    analysis.declare(procedure.inner)
    return analysis.root


class Export(NamedTuple):
    """A file's contribution to what a key stands for."""

    key: str
    reach: Reach | str


def of_arguments(procedure: Procedure, root: Reach) -> Iterator[Export]:
    for entry in (procedure, *procedure.entries):
        for position, dummy in enumerate(entry.dummies):
            if is_deep(dummy.type) and dummy in root.parts:
                root.parts[dummy].guard = dummy.type.derived if dummy.type.polymorphic else None
                yield Export(f"{entry.link_name} #{position}", root.parts[dummy])


def _forward(key: str, procedure: Procedure) -> Iterator[Export]:
    yield Export(key, procedure.link_name)
    for position, dummy in enumerate(procedure.dummies):
        if is_deep(dummy.type):
            own = f"{procedure.link_name} #{position}"
            yield Export(_argument_key(key, position, dummy.type), own)


def of_type(derived: DerivedType) -> Iterator[Export]:
    """What an object of this dynamic type brings to a polymorphic variable."""
    type = tree.Type(tree.Category.DERIVED, derived=derived)
    for is_replaced in (False, True) if is_deep(type) else ():
        guarded = Reach(guard=derived, includes={whole(type, is_replaced): None})
        yield Export(_family_key(derived, is_replaced), guarded)
        yield Export(_family_key(None, is_replaced), guarded)
    for binding in derived.bindings.values():
        if not binding.deferred:
            yield from _forward(tree.binding_key(derived, binding.slot), binding.procedure)


def of_pointer_targets(roots: Iterable[tree.Node | None]) -> Iterator[Export]:
    """The procedures that are passed or pointed to there."""
    for node in tree.walk(roots):
        if isinstance(node, tree.ProcedureRef):
            for key in tree.pointer_keys(node.procedure):
                yield from _forward(key, node.procedure)
