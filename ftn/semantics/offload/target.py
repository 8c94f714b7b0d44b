"""OpenMP's device constructs."""

from typing import Literal

from ftn.parser import tree as syntax
from ftn.parser.directives.splitting import Leaf
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.directives import clauses, references, regions, requirements
from ftn.semantics.directives.executable import restrictions
from ftn.semantics.directives.nodes import Attribute, Directive, Reason
from ftn.semantics.directives.sharing.explicit import add_explicit
from ftn.semantics.expressions.conversion import convert
from ftn.semantics.expressions.operands import analyze_value
from ftn.semantics.offload import implied, mappers, maps, translation, workdistribute
from ftn.semantics.offload.nodes import Compute, Data
from ftn.semantics.offload.scheduling import temporaries
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

_ACTIONS: dict[str, Literal["region", "enter", "exit", "update"]] = {
    "target data": "region",
    "target enter data": "enter",
    "target exit data": "exit",
    "target update": "update",
}
_CATEGORIES = ("scalar", "aggregate", "allocatable", "pointer")
_DATA_CLAUSES = ("map", "to", "from", "use_device_ptr", "use_device_addr")


def analyze_target(leaf: Leaf, ctx: Context) -> list[tree.Stmt]:
    requirements.note_device_construct(ctx, leaf.loc)
    for outer in regions.enclosing(ctx):
        if isinstance(outer, Compute) and not (outer.language == "omp" and _is_reverse(leaf)):
            message = f"'{leaf.name}' cannot be inside '{outer.name}'"
            raise CompileError(leaf.loc, message, [(outer.loc, "that construct starts here")])
    if _is_reverse(leaf) and not ctx.unit.requires & requirements.FLAGS["reverse_offload"]:
        raise CompileError(leaf.loc, "'device(ancestor:)' needs 'requires reverse_offload'")
    if leaf.name == "interop":
        return [_interop(leaf, ctx)]
    return [_target(leaf, ctx) if leaf.name == "target" else _data(leaf, ctx)]


def _is_reverse(leaf: Leaf) -> bool:
    return any("ancestor" in clauses.modifier_names(clause) for clause in leaf.clauses)


def _interop(leaf: Leaf, ctx: Context) -> Directive:
    """CUDA is the only foreign runtime, so `prefer_type` has nothing to choose from."""
    node = Directive(leaf.loc, "omp", leaf.name, clauses.typed_all(leaf.clauses, ctx))
    actions = [clause for clause in leaf.clauses if clause.name in ("init", "use", "destroy")]
    if not actions:
        raise CompileError(leaf.loc, "'interop' needs 'init', 'use' or 'destroy'")
    clauses.require_distinct(actions, "init", "use", "destroy")
    for clause in actions:
        types = {"target", "targetsync"}.intersection(clauses.modifier_names(clause))
        if not clause.arguments:
            raise CompileError(clause.loc, "here 'destroy' needs the object as its argument")
        if clause.name == "init" and not types:
            raise CompileError(clause.loc, "'init' needs 'target' or 'targetsync'")
    return node


def _data(leaf: Leaf, ctx: Context) -> Data:
    node = Data(leaf.loc, "omp", leaf.name, action=_ACTIONS[leaf.name])
    if not any(clause.name in _DATA_CLAUSES for clause in leaf.clauses):
        raise CompileError(leaf.loc, f"'{leaf.name}' needs a clause that names some data")
    for clause in leaf.clauses:
        with ctx.diagnostics.recovering():
            if clause.name in ("map", "to", "from"):
                node.maps += mappers.analyze_map(clause, leaf.name, ctx)
            elif clause.name in _DATA_CLAUSES:
                found = translation.translated_items(clause, ctx)
                node.translated += found
                if clause.name == "use_device_ptr":
                    node.pointers += filter(
                        maps.is_c_pointer, (maps.root_of(m.object) for m in found)
                    )
            else:
                node.clauses.append(clauses.typed(clause, ctx))
    if node.action != "update":
        implied.add_descriptors(node.maps)
    if node.action == "region":
        regions.leaf_body(node, leaf, ctx)
        translation.name_translated_components(node)
    return node


def _target(leaf: Leaf, ctx: Context) -> Compute:
    node = Compute(leaf.loc, "omp", "target")
    behaviors: dict[str, tuple[str, Location]] = {}
    allocators: list[tree.Stmt] = []
    for clause in add_explicit(node, leaf.clauses, ctx):
        with ctx.diagnostics.recovering():
            if clause.name == "map":
                _add_maps(node, clause, leaf.inner is not None, ctx)
            elif clause.name in ("is_device_ptr", "has_device_addr"):
                _add_device_addresses(node, clause, ctx)
            elif clause.name == "defaultmap":
                _add_default(behaviors, clause)
            elif clause.name == "uses_allocators":
                allocators += _start_allocators(node, clause, ctx)
            else:
                node.clauses.append(clauses.typed(clause, ctx))
    regions.leaf_body(node, leaf, ctx)
    _check_teams(node, ctx)
    if _is_reverse(leaf):
        _check_reverse(node, leaf)
    workdistribute.adopt(node)
    _map_results(node, ctx)
    node.body = _with_allocators(node, allocators)
    parents = {maps.root_of(each.object) for each in node.maps}
    indices = references.sequential_indices(node.body)
    for variable, loc in maps.used_variables(node).items():
        if variable not in node.sharing:
            is_settled = variable in parents or variable in indices or "device" in variable.marks
            behavior, place = behaviors.get(_category(variable), ("default", loc))
            if behavior == "none" and not is_settled:
                advice = f"defaultmap(none) is here; add map({variable.name})"
                message = f"'{variable.name}' is in no data-sharing or map clause"
                ctx.diagnostics.error(loc, message, [(place, advice)])
            _add_implicit(node, variable, loc, behavior, variable in parents, ctx)
    if node.clause("workdistribute"):
        workdistribute.prepare_kernels(node, ctx.options)
    elif ctx.procedure is not None:
        temporaries.privatize(node, ctx.procedure)
    if node.clause("nowait"):
        _capture_arguments(node)
    implied.complete(node)
    return node


def _check_reverse(node: Compute, leaf: Leaf) -> None:
    for clause in leaf.clauses:
        if clause.name not in ("device", "firstprivate", "private", "defaultmap", "map", "nowait"):
            raise CompileError(clause.loc, f"'{clause.name}' cannot go with 'device(ancestor:)'")
    for each in tree.walk(node.body):
        if isinstance(each, Directive):
            raise CompileError(each.loc, f"'{each.name}' cannot be under 'device(ancestor:)'")
        if isinstance(each, tree.Call) and restrictions.is_runtime_routine(each.procedure):
            message = f"'{each.procedure.name}' cannot be called under 'device(ancestor:)'"
            raise CompileError(each.loc, message)


def _check_teams(node: Compute, ctx: Context) -> None:
    body = tree.without_labels(node.body)
    while len(body) == 1 and isinstance(body[0], tree.Block):
        body = body[0].body
    teams = [each for each in body if isinstance(each, Directive) and each.name == "teams"]
    for other in body if teams else ():
        if other is not teams[0]:
            message = "a 'target' that holds a 'teams' can hold nothing else"
            ctx.diagnostics.error(other.loc, message, [(teams[0].loc, "the 'teams' is here")])
            return


def _capture_arguments(node: Compute) -> None:
    """A deferred region evaluates its clauses later, and must see the values that they had here."""
    subscripts = [part.subscripts or [] for each in node.maps for part in tree.parts(each.object)]
    clauses = [clause for clause in node.clauses if clause.name != "depend"]
    arguments = [*clauses, *(each for listed in subscripts for each in listed)]
    for variable, loc in references.free_variables(arguments).items():
        if variable not in node.sharing and tree.is_plain_scalar(variable):
            maps.share(node, variable, loc, Attribute.FIRSTPRIVATE, "a clause uses its value")


def _add_maps(node: Compute, clause: syntax.Clause, is_combined: bool, ctx: Context) -> None:
    for each in mappers.analyze_map(clause, "target", ctx):
        variable = maps.root_of(each.object)
        entry = node.sharing.get(variable)
        if entry and entry.attribute is Attribute.FIRSTPRIVATE and is_combined:
            del node.sharing[variable]  # it is then for the inner leaves alone
        elif entry and entry.attribute in (Attribute.PRIVATE, Attribute.FIRSTPRIVATE):
            message = f"'{variable.name}' cannot be both mapped and {entry.attribute.value}"
            raise CompileError(each.loc, message, [(entry.loc, "it is listed here")])
        node.maps.append(each)
        if maps.is_direct(each.object):
            maps.note_explicit(node, variable, each.loc, "map")


def _add_device_addresses(node: Compute, clause: syntax.Clause, ctx: Context) -> None:
    for variable, loc in maps.whole_variables(clause, ctx).items():
        if earlier := node.sharing.get(variable):
            message = f"'{variable.name}' is already in a clause of this directive"
            raise CompileError(loc, message, [(earlier.loc, "it is listed here")])
        maps.note_explicit(node, variable, loc, clause.name)
        if clause.name == "is_device_ptr" and maps.is_c_pointer(variable):
            node.sharing[variable].attribute = Attribute.FIRSTPRIVATE


def _add_default(behaviors: dict[str, tuple[str, Location]], clause: syntax.Clause) -> None:
    assert isinstance(clause.arguments[0], syntax.Name)
    named = [name for name in clauses.modifier_names(clause) if name != "all"]
    for category in named or _CATEGORIES:
        if category in behaviors:
            raise CompileError(clause.loc, f"another 'defaultmap' already covers '{category}'")
        behaviors[category] = clause.arguments[0].name, clause.loc


def _category(variable: tree.Variable) -> str:
    if variable.pointer or variable.allocatable:
        return "pointer" if variable.pointer else "allocatable"
    return "scalar" if tree.is_plain_scalar(variable) else "aggregate"


def _map_whole(
    node: Compute, variable: tree.Variable, loc: Location, flags: list[str], ctx: Context
) -> None:
    node.maps.append(maps.implied(variable, loc, flags))
    node.maps[-1].mapper = mappers.default_mapper(variable.type, loc, ctx)


def _map_results(node: Compute, ctx: Context) -> None:
    """What the directive reduces, or keeps the last value of, comes back from the device."""
    covered = maps.covered_variables(node)
    leaves = [n for n in tree.walk(node) if isinstance(n, Directive) and n.loc == node.loc]
    entries = [entry for leaf in leaves for entry in leaf.sharing.values()]
    for entry in entries:
        variable = entry.variable
        is_result = entry.last or entry.operator is not None or entry.step is not None
        is_stated = entry.reason is not Reason.IMPLICIT
        if is_result and is_stated and variable not in covered:
            covered.add(variable)
            own = node.sharing.get(variable)
            if own is None or own.attribute is not Attribute.IN_REDUCTION:
                why = "the directive gives it a result"
                maps.share(node, variable, entry.loc, Attribute.MAPPED, why)
            _map_whole(node, variable, entry.loc, ["to", "from"], ctx)
            node.maps[-1].object = entry.section or node.maps[-1].object


def _add_implicit(
    node: Compute,
    variable: tree.Variable,
    loc: Location,
    behavior: str,
    is_parent: bool,
    ctx: Context,
) -> None:
    why = f"of defaultmap({behavior})"
    if "device" in variable.marks:
        behavior, why = "tofrom", "it is in 'declare target'"
    elif variable.type.category is tree.Category.PROCEDURE:
        behavior, why = "firstprivate", "it is a procedure pointer"
    elif is_parent:
        behavior, why = "tofrom", "a clause maps a part of it"
    elif behavior in ("default", "none"):
        is_scalar = tree.is_plain_scalar(variable) and not variable.target
        behavior = "firstprivate" if is_scalar else "tofrom"
        why = "it is a scalar" if is_scalar else "no clause names it"
    if behavior == "firstprivate":
        maps.share(node, variable, loc, Attribute.FIRSTPRIVATE, why)
        return
    maps.share(node, variable, loc, Attribute.MAPPED, why)
    _map_whole(node, variable, loc, mappers.MAP_TYPES.get(behavior, [behavior]), ctx)
    if is_parent:
        node.maps[-1].mapper = None
    if tree.has_form(variable, tree.ArrayForm.ASSUMED_SIZE):
        node.maps[-1].flags = ["if_present", "implicit"]


def _start_allocators(node: Compute, clause: syntax.Clause, ctx: Context) -> list[tree.Stmt]:
    """Each allocator that is not predefined is private, and is made when the region starts."""
    given = {each.name: each.arguments[0] for each in clause.modifiers if each.arguments}
    statements: list[tree.Stmt] = []
    for item in maps.without_constants(clause, ctx).arguments:
        name, traits = item, given.get("traits")
        if isinstance(item, syntax.Apply) and len(item.args) == 1:
            name, traits = item.base, item.args[0]
        handle = clauses.handle(name, ctx)
        variable = clauses.whole_variable(handle, clause.name)
        maps.share(node, variable, item.loc, Attribute.PRIVATE, "it is in 'uses_allocators'")
        space = clauses.integer(given["memspace"], ctx) if "memspace" in given else None
        table = analyze_value(traits, ctx) if traits else None
        count = tree.element_count(table.shape) if table else 0
        if count is None or (table and (table.rank != 1 or table.type.derived is None)):
            raise CompileError(item.loc, "the traits must be a constant array of omp_alloctrait")
        arguments: list[tree.Expr | None] = [
            convert(space or tree.integer_constant(0), tree.INTEGER8, ctx),
            tree.integer_constant(count, item.loc, tree.INTEGER4),
            table or tree.integer_constant(0),
        ]
        maker = ctx.implicit_interface("omp_init_allocator", item.loc, handle.type)
        maker.link_name = "omp_init_allocator_"
        statements.append(
            tree.Assign(item.loc, handle, tree.Call(item.loc, handle.type, (), maker, arguments))
        )
    return statements


def _with_allocators(node: Compute, starts: list[tree.Stmt]) -> list[tree.Stmt]:
    ends: list[tree.Stmt] = []
    for start in starts:
        assert isinstance(start, tree.Assign)
        name = "omp_destroy_allocator"
        ender = tree.Procedure(name, start.loc, f"{name}_", explicit=False)
        call = tree.Call(start.loc, tree.VOID, (), ender, [start.target])
        ends.append(tree.CallStmt(start.loc, call))
    return starts + node.body + ends
