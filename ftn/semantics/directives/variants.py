"""Context selectors, for `metadirective` and `declare variant`."""

from collections.abc import Iterator, Sequence
from dataclasses import field, replace

from ftn.parser import tree as syntax
from ftn.parser.directives.tables import LEAVES, Association
from ftn.semantics import names, tree
from ftn.semantics.compatibility import interface_mismatch
from ftn.semantics.context import Context
from ftn.semantics.directives import clauses, references, regions, requirements
from ftn.semantics.directives.nodes import Attribute, Choice, Clause, Directive, Reason, Sharing
from ftn.semantics.expressions.operands import constant_integer
from ftn.support.diagnostics import CompileError
from ftn.support.records import record
from ftn.support.source import Location
from ftn.targets import architecture

# What may be true of the code being compiled, by trait.
_PROPERTIES = {
    "kind": {"host", "nohost", "cpu", "any"},
    "vendor": {"pyflang"},
    "extension": set(),
}
_DEVICE_TRAITS = ("kind", "arch", "isa")
_CONSTRUCTS = ("target", "teams", "parallel", "do", "simd", "dispatch")


@record
class Selector:
    """What is left of a context selector once all that is known anywhere has been decided."""

    is_possible: bool = True
    score: int = 0
    constructs: list[str] = field(default_factory=list)
    device_traits: list[str] = field(default_factory=list)
    condition: tree.Expr | None = None
    places: list[str] = field(default_factory=list)  # host or nohost, if it asks for either


@record
class Variant:
    procedure: tree.Procedure
    selector: Selector
    device_pointers: list[int] = field(default_factory=list)  # the positions of those dummies
    appended: list[list[str]] = field(default_factory=list)  # the types of each `interop` argument


class _Adjusted(dict[Location, Variant]):
    """For the calls in a `dispatch`, the variants that want other arguments than are written."""


def _word(node: syntax.Expr) -> str:
    if isinstance(node, syntax.StringLiteral):
        return node.value.lower()
    if not isinstance(node, syntax.Name):
        raise CompileError(node.loc, "this property must be a name or a string")
    return node.name


def _holds(trait: syntax.Trait, ctx: Context) -> bool:
    properties = {**_PROPERTIES, **architecture().selector_traits}
    if trait.name in properties:
        return all(_word(each) in properties[trait.name] for each in trait.properties)
    if trait.name == "device_num":
        return False
    if trait.name == "atomic_default_mem_order":
        return _word(trait.properties[0]) == requirements.default_order(trait.loc, ctx)
    required = map(_word, trait.properties) if trait.name == "requires" else [trait.name]
    flags = [requirements.FLAGS.get(name) for name in required]
    if None in flags:
        message = f"'{trait.name}' is not a known trait of '{trait.set}', so it never matches"
        ctx.diagnostics.warning("openmp", trait.loc, message)
        return False
    return all(ctx.unit.requires & (flag or 0) for flag in flags)


def _selector(traits: Sequence[syntax.Trait], ctx: Context) -> Selector:
    selector = Selector()
    for trait in traits:
        if trait.score is not None:
            selector.score += constant_integer(trait.score, ctx, "a score")
        if trait.set == "construct":
            if trait.name not in _CONSTRUCTS:
                raise CompileError(trait.loc, f"'{trait.name}' is not a trait of 'construct'")
            selector.constructs.append(trait.name)
        elif trait.name == "condition" and len(trait.properties) == 1:
            condition = clauses.logical(trait.properties[0], ctx)
            if isinstance(condition, tree.Constant):
                selector.is_possible &= bool(condition.value)
            else:
                selector.condition = condition
        else:
            selector.is_possible &= _holds(trait, ctx)
            selector.device_traits += [trait.name] * (trait.name in _DEVICE_TRAITS)
            if trait.name == "kind":
                selector.places += [w for w in map(_word, trait.properties) if w.endswith("host")]
    return selector


def _may_run_on_device(ctx: Context) -> bool:
    is_declared = ctx.procedure is not None and "device" in ctx.procedure.marks
    return is_declared or any(node.name == "target" for node in regions.enclosing(ctx))


def _condition(selector: Selector, loc: Location, ctx: Context) -> tree.Expr | None:
    """What only run time can tell. The same code serves the host and the simulated device."""
    condition, logical = selector.condition, tree.LOGICAL4
    for place in selector.places if _may_run_on_device(ctx) else ():
        routine = ctx.implicit_interface("omp_is_initial_device", loc, logical)
        routine.link_name, routine.pure = "omp_is_initial_device_", True
        test: tree.Expr = tree.Call(loc, logical, (), routine, [])
        if place == "nohost":
            test = tree.Unary(loc, logical, (), "not", test)
        condition = tree.Binary(loc, logical, (), "and", condition, test) if condition else test
    return condition


def _construct_set(ctx: Context) -> list[str]:
    found: list[str] = []
    for node in regions.enclosing(ctx):
        if node.name == "target":
            found = []
        if node.language == "omp" and not node.clause("nocontext"):
            found += [node.name] + ["simd"] * (node.clause("simd") is not None)
    return [name for name in found if name in _CONSTRUCTS]


def _score(selector: Selector, context: list[str]) -> int | None:
    """None if it does not match."""
    score, end = selector.score, len(context)
    for name in reversed(selector.constructs):
        if name not in context[:end]:
            return None
        end = max(position for position in range(end) if context[position] == name)
        score += 1 << end
    score += sum(1 << len(context) + _DEVICE_TRAITS.index(t) for t in selector.device_traits)
    return score if selector.is_possible else None


def _ranked(selectors: Sequence[Selector], ctx: Context) -> list[int]:
    """The positions of those that match, best first."""
    context = _construct_set(ctx)
    scores = {position: _score(each, context) for position, each in enumerate(selectors)}
    matching = {position: score for position, score in scores.items() if score is not None}
    if not _may_run_on_device(ctx):
        matching = {
            p: score for p, score in matching.items() if "nohost" not in selectors[p].places
        }
    return sorted(matching, key=lambda position: -matching[position])


def candidates(
    node: syntax.Directive, ctx: Context
) -> list[tuple[tree.Expr | None, syntax.Directive | None]]:
    """A metadirective's variants to try in turn, with their conditions; the last has none."""
    whens = [clause for clause in node.clauses if clause.name == "when"]
    selectors = [_selector(clause.traits, ctx) for clause in whens]
    found: list[tuple[tree.Expr | None, syntax.Directive | None]] = []
    for position in _ranked(selectors, ctx):
        condition = _condition(selectors[position], node.loc, ctx)
        found.append((condition, whens[position].directive))
        if condition is None:
            return found
    otherwise = [clause.directive for clause in node.clauses if clause.name != "when"]
    return [*found, (None, otherwise[0] if otherwise else None)]


def with_body(
    variant: syntax.Directive | None, body: list[syntax.Stmt] | None
) -> list[syntax.Stmt]:
    """What a metadirective stands for when it chooses `variant`."""
    if variant is None:
        return body or []
    association = LEAVES["omp"][variant.leaves[-1]].association
    if association in (Association.STANDALONE, Association.UTILITY) or body is None:
        return [variant, *(body or [])]
    return [replace(variant, body=body)]


def _procedure(name: str, node: syntax.Node, ctx: Context) -> tree.Procedure:
    own = ctx.scope.procedure
    symbol = own if own is not None and own.name == name else ctx.lookup(name, node.loc)
    if symbol is None and ctx.scope.parent is not None:  # beside an interface body
        with ctx.inside(ctx.scope.parent):
            symbol = ctx.lookup(name, node.loc)
    symbol = tree.namesake(symbol, name)
    if not isinstance(symbol, tree.Procedure):
        raise CompileError(node.loc, f"'{name}' is not a procedure with an explicit interface")
    return symbol


def declare(node: syntax.Directive, ctx: Context) -> None:
    assert node.argument is not None
    written, own = node.argument, ctx.scope.procedure
    base = _procedure(written.modifiers[0].name, written, ctx) if written.modifiers else own
    variant = _procedure(_word(written.arguments[0]), written.arguments[0], ctx)
    if base is None or base.is_main:
        raise CompileError(node.loc, "'declare variant' needs a base procedure")
    match = next((clause for clause in node.clauses if clause.name == "match"), None)
    if match is None:
        raise CompileError(node.loc, "'declare variant' needs a 'match' clause")
    selector = _selector(match.traits, ctx)
    for variable, loc in references.free_variables([*filter(None, [selector.condition])]).items():
        if not tree.is_global(variable):
            raise CompileError(loc, f"'{variable.name}' must be a module's, for callers to see it")
    adjusted = [clause for clause in node.clauses if clause.name == "adjust_args"]
    clauses.require_distinct(adjusted, "adjust_args")
    if variant.marks.setdefault("constructs", selector.constructs) != selector.constructs:
        message = f"'{variant.name}' is already a variant for other 'construct' traits"
        raise CompileError(match.loc, message)
    for clause in node.clauses:
        if clause.name.endswith("_args") and "dispatch" not in selector.constructs:
            message = f"'{clause.name}' needs the selector 'construct={{dispatch}}'"
            raise CompileError(clause.loc, message)
    pointers = [position for clause in adjusted for position in _device_pointers(clause, base)]
    appended = [
        _interop_types(a) for c in node.clauses if c.name == "append_args" for a in c.arguments
    ]
    base.marks.setdefault("variants", []).append(Variant(variant, selector, pointers, appended))


def _interop_types(item: syntax.Expr) -> list[str]:
    if isinstance(item, syntax.Apply) and getattr(item.base, "name", None) == "interop":
        words = [each.name for each in item.args if isinstance(each, syntax.Name)]
        if words and set(words) <= {"target", "targetsync"}:
            return words
    raise CompileError(item.loc, "expected 'interop(...)', with 'target' or 'targetsync'")


def _device_pointers(clause: syntax.Clause, base: tree.Procedure) -> Iterator[int]:
    positions = {dummy.name: position for position, dummy in enumerate(base.dummies)}
    for item in clause.arguments:
        if not isinstance(item, syntax.Name) or item.name not in positions:
            raise CompileError(item.loc, f"this is not a dummy argument of '{base.name}'")
        if "need_device_ptr" in clauses.modifier_names(clause):
            dummy = base.dummies[positions[item.name]]
            derived = dummy.type.derived
            if dummy.array or derived is None or derived.name != "c_ptr":
                raise CompileError(item.loc, "'need_device_ptr' takes scalars of type(c_ptr)")
            yield positions[item.name]


def adjust_arguments(dispatch: Directive, given: Sequence[Clause], ctx: Context) -> None:
    """Give the variants that it calls device addresses where they ask, unless they have them, and
    the objects of `append_args`."""
    asked = ctx.states.pop(_Adjusted, {})
    on_device = (each for c in given if c.name == "is_device_ptr" for each in c.expressions)
    objects = [each for c in given if c.name == "interop" for each in c.expressions]
    exempt = {tree.base_variable(item) for item in on_device}
    for call in [call for call in tree.calls_in(dispatch.body) if call.loc in asked]:
        variant = asked[call.loc]
        for position in variant.device_pointers:
            pointer = call.arguments[position]
            if pointer is not None and tree.whole_object(pointer) not in exempt:
                device = _library_call("omp_get_default_device", [], call.loc, ctx)
                mapped = _library_call("omp_get_mapped_ptr", [pointer, device], call.loc, ctx)
                call.arguments[position] = mapped
        if len(objects) > len(variant.appended):
            message = f"'{variant.procedure.name}' appends only {len(variant.appended)} objects"
            raise CompileError(objects[-1].loc, message)
        call.procedure = variant.procedure
        call.arguments += objects
        call.arguments += [_own_object(dispatch, t) for t in variant.appended[len(objects) :]]


def _own_object(dispatch: Directive, types: list[str]) -> tree.Expr:
    """An interoperability object that lasts as long as the call."""
    loc, variable = dispatch.loc, tree.Variable("interop", dispatch.loc, tree.INTEGER8)
    handle = tree.reference(variable, loc)
    start, end = (
        Directive(
            loc, "omp", "interop", [Clause(loc, name, [handle], None, {t: [] for t in types})]
        )
        for name in ("init", "destroy")
    )
    entry = Sharing(loc, variable, Attribute.PRIVATE, Reason.PREDETERMINED, "'append_args' made it")
    dispatch.body = [
        Directive(loc, "omp", "nothing", [], {variable: entry}, [start, *dispatch.body, end])
    ]
    return handle


def _as_written(variant: Variant, loc: Location) -> tree.Procedure:
    """Its interface, less the arguments that are appended."""
    procedure, count = variant.procedure, len(variant.appended)
    if not count:
        return procedure
    if [(each.type, each.rank) for each in procedure.dummies[-count:]] != [
        (tree.INTEGER8, 0)
    ] * count:
        message = f"'{procedure.name}' must end with {count} arguments of kind omp_interop_kind"
        raise CompileError(loc, message)
    return replace(procedure, dummies=procedure.dummies[:-count])


def _library_call(
    name: str, arguments: list[tree.Expr | None], loc: Location, ctx: Context
) -> tree.Expr:
    function = names.declared_in(ctx.library.find("omp_lib", loc, True).scope, name)
    assert isinstance(function, tree.Procedure) and function.result is not None
    return tree.Call(loc, function.result.type, (), function, arguments)


def resolve(
    base: tree.Procedure, loc: Location, ctx: Context
) -> tuple[tree.Procedure, tree.Expr | None]:
    """What a call of a procedure with variants calls here: a Call's `procedure` and `callee`."""
    if any(node.clause("novariants") for node in regions.enclosing(ctx)[-1:]):
        return base, None
    declared: list[Variant] = base.marks["variants"]
    type = tree.Type(tree.Category.PROCEDURE, interface=base)
    chosen: tree.Expr = tree.ProcedureRef(loc, type, (), base)
    for position in reversed(_ranked([variant.selector for variant in declared], ctx)):
        procedure = _as_written(declared[position], loc)
        if mismatch := interface_mismatch(base, procedure):
            if "simd" in declared[position].selector.constructs:
                continue  # it takes vectors, and calls are vectorized only by inlining
            message = f"'{procedure.name}' cannot be a variant of '{base.name}': {mismatch}"
            raise CompileError(loc, message)
        variant = tree.ProcedureRef(loc, type, (), procedure)
        condition = _condition(declared[position].selector, loc, ctx)
        adjusted = ctx.state(_Adjusted)
        is_adjusted = bool(declared[position].device_pointers or declared[position].appended)
        if condition and (is_adjusted or loc in adjusted):
            message = "a variant that changes the arguments must be chosen when compiling"
            raise CompileError(loc, message)
        adjusted.pop(loc, None)
        if is_adjusted:
            adjusted[loc] = declared[position]
        chosen = Choice(loc, type, (), condition, variant, chosen) if condition else variant
    return (chosen.procedure, None) if isinstance(chosen, tree.ProcedureRef) else (base, chosen)
