"""What the bodies of procedures tell of their dummies that the declarations do not."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from ftn.semantics import tree
from ftn.semantics.tree import ArrayForm, ArraySpec, Category, Procedure, Variable
from pyflang.binding.interface import Retention

_ADDRESS_TAKERS = ("c_loc", "c_funloc", "loc")
_STATIC_AND_GROWING = Retention(None, False)


@cache
def nodes_of(procedure: Procedure) -> list[tree.Node]:
    bodies = (each.body or [] for each in (procedure, *procedure.internals))
    return [node for body in bodies for node in tree.walk(body)]


class Usage:
    """`bodies` has the subprogram that defines each link name."""

    def __init__(self, definitions: dict[str, Procedure], bodies: dict[str, Procedure]) -> None:
        self._definitions, self._bodies = definitions, bodies
        self._retentions: dict[tuple[Variable, Procedure], Retention | None] = {}

    def _nodes(self, procedure: Procedure) -> list[tree.Node]:
        return nodes_of(self._bodies.get(procedure.link_name, procedure))

    def _passings(
        self, dummy: Variable, procedure: Procedure
    ) -> Iterator[tuple[tree.Call, Variable | None, Procedure]]:
        """Each call that takes the dummy, with the dummy that it meets and the callee."""
        for call in self._nodes(procedure):
            if isinstance(call, tree.Call):
                callee = call.procedure
                if call.callee is None:
                    callee = self._definitions.get(callee.link_name, callee)
                for position, actual in enumerate(call.arguments):
                    if actual is not None and tree.base_variable(actual) is dummy:
                        is_known = position < len(callee.dummies)
                        yield call, callee.dummies[position] if is_known else None, callee

    def interface_of(self, dummy: Variable, procedure: Procedure) -> Procedure | None:
        """That of an EXTERNAL dummy is what its first call shows, here or further down."""
        pending, seen = [(dummy, procedure)], {dummy}
        for each, owner in pending:
            if each.type.interface is not None and each.type.interface.explicit:
                return each.type.interface
            for call in self._nodes(owner):
                match call:
                    case tree.Call(callee=tree.VariableRef(variable=called)) if called is each:
                        return interface_from(call, dummy.name)
            for _, inner, callee in self._passings(each, owner):
                if inner is not None and inner not in seen:
                    seen.add(inner)
                    pending.append((inner, callee))
        if procedure.body is not None and dummy not in tree.variables_in(self._nodes(procedure)):
            return Procedure(dummy.name, dummy.loc)  # it is never used, so any will do
        return None

    def retention(self, dummy: Variable, procedure: Procedure) -> Retention | None:
        """Whether a pointer that outlives the call may be left pointing to the argument."""
        is_procedure = dummy.type.category is Category.PROCEDURE
        if not (is_procedure or dummy.target or dummy.pointer):
            return None
        key = dummy, procedure
        if key not in self._retentions:
            self._retentions[key] = None  # for a recursive call
            found = set(self._retentions_in(dummy, procedure, is_procedure))
            self._retentions[key] = (
                _STATIC_AND_GROWING if len(found) > 1 else min(found, default=None)
            )
        return self._retentions[key]

    def _retentions_in(
        self, dummy: Variable, procedure: Procedure, is_procedure: bool
    ) -> Iterator[Retention]:
        if procedure.link_name not in self._bodies and procedure.body is None:
            yield from [_STATIC_AND_GROWING] * is_procedure  # its body is out of sight
            return
        holders = [*filter(None, [procedure.result]), *procedure.dummies]
        aliases = [dummy]  # and the local variables that point to it
        for alias in aliases:
            for pointer, is_replaced in self._pointers_to(alias, procedure):
                base = tree.base_variable(pointer) if pointer else None
                if pointer is None or base is None or base.selector is not None:
                    yield _STATIC_AND_GROWING
                elif base is dummy:
                    pass
                elif base in holders or tree.is_static(base):
                    parts = tree.parts(pointer)
                    is_replaced &= not any(part.subscripts for part in parts)
                    is_replaced &= not any(tree.named_by(part).pointer for part in parts[:-1])
                    # The old target of a list's head lives on in the new one's components.
                    is_replaced &= dummy.type.derived is None
                    yield Retention(holders.index(base) if base in holders else None, is_replaced)
                elif base.pointer and tree.whole_object(pointer) is not base:
                    yield _STATIC_AND_GROWING  # it may be any node of any structure
                elif base not in aliases:
                    aliases.append(base)

    def _pointers_to(
        self, target: Variable, procedure: Procedure
    ) -> Iterator[tuple[tree.Expr | None, bool]]:
        """What is left holding its address, or None if that cannot be told; and whether that loses
        the address that it held before."""
        for node in self._nodes(procedure):
            if isinstance(node, tree.PointerAssign) and tree.base_variable(node.value) is target:
                yield node.target, True
            elif isinstance(node, tree.Assign):
                is_copy = not target.dummy and tree.base_variable(node.value) is target
                if (is_copy and node.value.type.derived) or _takes_address(node.value, target):
                    yield node.target, True
            elif isinstance(node, tree.Call | tree.Allocate) and _takes_address(node, target):
                yield None, False
        is_procedure = target.type.category is Category.PROCEDURE
        for call, inner, callee in self._passings(target, procedure):
            if is_procedure and (inner is None or call.callee is not None):
                yield None, False  # any procedure may be the one called
            elif inner and (retention := self.retention(inner, callee)):
                actuals = [None] * (callee.result is not None) + call.arguments
                keeper = retention.keeper
                yield None if keeper is None else actuals[keeper], retention.is_replaced


def _takes_address(root: tree.Node, target: Variable) -> bool:
    operands: list[tree.Expr | None] = []
    for node in tree.walk(root):
        if isinstance(node, tree.IntrinsicCall) and node.name in _ADDRESS_TAKERS:
            operands += node.arguments.values()
        elif isinstance(node, tree.StructureConstructor) and node.type.derived is not None:
            pairs = zip(node.type.derived.components, node.values, strict=True)
            operands += [value for component, value in pairs if component.pointer]
    return any(each is not None and tree.base_variable(each) is target for each in operands)


def interface_from(call: tree.Call, name: str) -> Procedure:
    """The interface that a call implies. An array's bounds are known if they are arguments too."""
    actuals = [each for each in call.arguments if each is not None]
    dummies: list[Variable] = []
    for position, actual in enumerate(actuals, 1):
        whole = tree.whole_object(actual)
        is_named = whole is not None and all(whole.name != other.name for other in dummies)
        type = replace(actual.type, polymorphic=False)
        if type.category is Category.CHARACTER:
            type = replace(type, length=tree.Length.ASSUMED)
        base = tree.base_variable(actual)
        is_input = not tree.is_variable(actual) or (base is not None and base.intent == "in")
        dummy = Variable(
            whole.name if whole and is_named else f"argument{position}", call.loc, type
        )
        dummy.dummy, dummy.intent = True, "in" if is_input else None
        if isinstance(actual, tree.ByValue):
            dummy.value = True
        dummies.append(dummy)
    passed = {
        actual.variable: dummy
        for actual, dummy in zip(actuals, dummies, strict=True)
        if isinstance(actual, tree.VariableRef) and not actual.rank and not actual.subscripts
    }
    for actual, dummy in zip(actuals, dummies, strict=True):
        if actual.rank:
            dummy.array = _shape_of(actual, passed)
    result = call.procedure.result
    if result is not None:
        result = Variable("result", call.loc, result.type, result=True)
    return Procedure(name, call.loc, call.procedure.link_name, dummies, result)


def _shape_of(actual: tree.Expr, passed: dict[Variable, Variable]) -> ArraySpec:
    whole, one = tree.whole_object(actual), tree.integer_constant(1)
    extents: list[tree.Expr | None] = []
    for position, extent in enumerate(actual.shape):
        upper: tree.Expr | None = None if extent is None else tree.integer_constant(extent)
        array = whole.array if whole and upper is None else None
        if array and tree.constant_int(array.lower[position]) == 1:
            bound = array.upper[position]
            while isinstance(bound, tree.Unary) and bound.operator == "convert":
                bound = bound.operand
            if isinstance(bound, tree.VariableRef) and bound.variable in passed:
                upper = tree.reference(passed[bound.variable], actual.loc)
        extents.append(upper)
    if None in extents[:-1]:
        extents = [None]
    form = ArrayForm.ASSUMED_SIZE if extents[-1] is None else ArrayForm.EXPLICIT
    return ArraySpec(form, [one] * len(extents), extents)
