"""The compute constructs, and the attributes that their variables have by default."""

from collections.abc import Iterator
from dataclasses import replace

from ftn.parser import tree as syntax
from ftn.parser.directives.tables import CLAUSES
from ftn.semantics import names, tree
from ftn.semantics.analysis import accesses, reductions
from ftn.semantics.analysis.nesting import blocks, statements
from ftn.semantics.context import Context
from ftn.semantics.directives import references, regions
from ftn.semantics.directives.concurrent import nest_of
from ftn.semantics.directives.nodes import Attribute, Clause, Reason
from ftn.semantics.directives.sharing.explicit import add_explicit
from ftn.semantics.offload import implied, maps
from ftn.semantics.offload.nodes import Compute, Data, Loop
from ftn.semantics.offload.openacc import clauses, loops
from ftn.semantics.offload.scheduling.levels import outermost_loops
from ftn.semantics.offload.state import state_of
from ftn.support.source import Location

_COPY = ["to", "from"]


def analyze(directive: syntax.Directive, ctx: Context) -> list[tree.Stmt]:
    node = Compute(directive.loc, "acc", directive.leaves[0])
    is_combined = len(directive.leaves) > 1
    written = [
        maps.without_constants(each, ctx) if each.name == "firstprivate" else each
        for each in directive.clauses
    ]
    for_loop = [c for c in written if is_combined and "loop" in CLAUSES["acc"][c.name].leaves]
    own = [clause for clause in written if not any(clause is each for each in for_loop)]
    for clause in add_explicit(node, own, ctx):
        with ctx.diagnostics.recovering():
            _add_clause(node, clause, ctx)
    if is_combined:
        with regions.inside(node, ctx):
            node.body = loops.analyze(replace(directive, clauses=for_loop), ctx)
        regions.check_branches(node, node.body, ctx)
    else:
        regions.structured_block(node, directive.body or [], ctx)
    _adopt_concurrent_loops(node.body)
    _add_implicit(node, is_combined, ctx)
    keep_allocations(node)
    implied.complete(node)
    if ctx.procedure is not None:
        state_of(ctx).unscheduled.setdefault(ctx.procedure, []).append(node)
    return [node]


def _add_clause(node: Compute, clause: syntax.Clause, ctx: Context) -> None:
    if clause.name in clauses.DATA_CLAUSES:
        for each in clauses.data_items(clause, ctx):
            node.maps.append(each)
            if maps.is_direct(each.object) and clause.name != "attach":
                maps.note_explicit(node, maps.root_of(each.object), each.loc, clause.name)
    elif clause.name == "deviceptr":
        for variable, loc in maps.whole_variables(clause, ctx).items():
            maps.note_explicit(node, variable, loc, clause.name)
    elif clause.name == "default":
        node.clauses.append(Clause(clause.loc, "default", keyword=clauses.keyword(clause)))
    else:
        node.clauses.append(clauses.scalars(clause, ctx))


def _adopt_concurrent_loops(body: list[tree.Stmt]) -> None:
    for position, statement in enumerate(body):
        if isinstance(statement, tree.DoConcurrent):
            loop = body[position] = Loop(statement.loc, "acc", "loop")
            loop.body = [nest_of(statement, loop)]
        for block in blocks(body[position]):
            _adopt_concurrent_loops(block)


def keep_allocations(node: Compute) -> None:
    """Assignment cannot reallocate an array whose storage the host has given to the device. One
    that an iteration has to itself, such as `rows(i)%c`, is reallocated as usual."""
    indices = {each.variable for each in tree.walk(node.body) if isinstance(each, tree.LoopRange)}
    for statement in statements(node.body):
        target = statement.target if isinstance(statement, tree.Assign) else None
        if isinstance(target, tree.VariableRef | tree.ComponentRef) and target.shape:
            entry = node.sharing.get(maps.root_of(target)) if tree.is_allocatable(target) else None
            is_own = not indices.isdisjoint(tree.variables_in(target)) or target.type.polymorphic
            if entry and entry.attribute is Attribute.MAPPED and not is_own:
                if statement in node.body and isinstance(target, tree.VariableRef):
                    node.assigned_whole.setdefault(target.variable, target.loc)
                target.subscripts = [tree.Triplet(target.loc, None, None, None)] * target.rank


def _visible_data(ctx: Context) -> Iterator[Data]:
    """The data constructs and `declare` directives around, innermost first."""
    declared = [each for scope in names.hosts(ctx.scope) for each in scope.directives]
    for each in (*reversed(regions.enclosing(ctx)), *declared):
        if isinstance(each, Data) and each.language == "acc" and each.action == "region":
            yield each


def _from_visible_clause(
    variable: tree.Variable, ctx: Context
) -> tuple[list[str] | None, str] | None:
    """The flags to map it with, or None for a device address; and why."""
    for data in _visible_data(ctx):
        why = f"the '{data.name}' at line {data.loc.line} names it"
        translated = [maps.root_of(each.object) for each in data.translated]
        if variable in data.device_pointers or variable in translated:
            return None, why
        for each in data.maps:
            if maps.root_of(each.object) is variable:
                return (["if_present"] if "if_present" in each.flags else _COPY), why
    return (_COPY, "it is in a 'declare'") if "device" in variable.marks else None


def _reduced_for_the_host(node: Compute) -> set[tree.Variable]:
    """A result that only one gang would see is not worth computing, so these are copied."""
    outermost = list(outermost_loops(node.body))
    spread = [loop for loop in outermost if _may_have_gangs(loop)]
    found = [node.sharing, *(loop.sharing for loop in spread or outermost)]
    found += [
        each.sharing
        for each in tree.walk(spread)
        if isinstance(each, Loop) and "team" in each.levels
    ]
    return {v for entries in found for v, entry in entries.items() if entry.operator is not None}


def _accumulated(node: Compute) -> set[tree.Variable]:
    """The scalars that nvfortran reduces with no clause. By the specification each gang would
    accumulate into a copy, and the result would be lost."""
    return {
        variable
        for loop in outermost_loops(node.body)
        if any(isinstance(each, Loop) and each.mode != "seq" for each in tree.walk(loop))
        for variable in accesses.written(loop.nest.body) - loop.sharing.keys()
        if tree.is_plain_scalar(variable) and reductions.operator_of(variable, loop.nest.body)
    }


def _may_have_gangs(loop: Loop) -> bool:
    return any(
        isinstance(each, Loop) and each.mode != "seq" and each.levels[:1] in ([], ["team"])
        for each in tree.walk(loop)
    )


def _add_implicit(node: Compute, is_combined: bool, ctx: Context) -> None:
    covered, reduced = maps.covered_variables(node), _reduced_for_the_host(node)
    if ctx.options.nvfortran_dialect:
        reduced |= _accumulated(node)
    for variable, entry in node.sharing.items():
        if entry.attribute is Attribute.REDUCTION and variable not in covered:
            node.maps.append(maps.implied(variable, entry.loc, _COPY))
            node.maps[-1].object = entry.section or node.maps[-1].object
    defaults = [node.keyword("default"), *(data.default for data in _visible_data(ctx))]
    default = next(filter(None, defaults), None)
    indices = references.sequential_indices(node.body)
    parents = {maps.root_of(each.object) for each in node.maps}
    for variable, loc in maps.used_variables(node).items():
        if variable in node.sharing:
            continue
        flags: list[str] | None = _COPY
        is_scalar = tree.is_plain_scalar(variable)
        if variable in indices:
            maps.share(node, variable, loc, Attribute.PRIVATE, "it is a DO index")
            node.sharing[variable].reason = Reason.PREDETERMINED
            continue
        is_exempt = is_scalar and ctx.options.nvfortran_dialect  # from default(none)
        if visible := _from_visible_clause(variable, ctx):
            flags, why = visible
            node.known_present.add(variable)
        elif variable in reduced and (is_combined or default != "none" or is_exempt):
            why = "a loop reduces it"
        elif variable in parents:
            why = "a clause names a part of it"
        elif default == "none" and not is_exempt:
            _report_unlisted(node, variable, loc, ctx)
            continue
        elif variable.type.category is tree.Category.PROCEDURE or (
            is_scalar and node.name != "kernels"
        ):
            maps.share(node, variable, loc, Attribute.FIRSTPRIVATE, "it is a scalar")
            continue
        elif default == "present" and not tree.is_trivial_scalar(variable):
            flags, why = ["present"], "of default(present)"
        else:
            why = "no clause names it"
        maps.share(node, variable, loc, Attribute.MAPPED, why)
        if flags is not None:
            node.maps.append(maps.implied(variable, loc, flags))


def _report_unlisted(node: Compute, variable: tree.Variable, loc: Location, ctx: Context) -> None:
    name = variable.name
    clause = (
        "firstprivate" if tree.is_trivial_scalar(variable) and node.name != "kernels" else "copy"
    )
    advice = f"default(none) applies here; add {clause}({name}) or present({name})"
    ctx.diagnostics.error(loc, f"'{name}' is in no data clause", [(node.loc, advice)])
