"""The clauses that OpenACC's directives have in common."""

from collections.abc import Sequence

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.directives import clauses
from ftn.semantics.directives.nodes import Clause
from ftn.semantics.offload import maps
from ftn.semantics.offload.nodes import Map
from ftn.support.diagnostics import CompileError

DATA_CLAUSES = {
    "copy": ["to", "from"],
    "copyin": ["to"],
    "copyout": ["from"],
    "create": [],
    "device_resident": [],
    "delete": [],
    "no_create": ["if_present"],
    "present": ["present"],
    "attach": ["pointer"],
    "detach": ["pointer"],
    "host": ["from"],
    "device": ["to"],
}
# All that may follow a `device_type` clause.
_DEVICE_SPECIFIC = """async wait num_gangs num_workers vector_length collapse gang worker vector
    seq independent auto tile bind device_type"""
LEVEL_CLAUSES = ("gang", "worker", "vector", "seq")


def device_type_names(clause: syntax.Clause) -> list[str]:
    for argument in clause.arguments:
        if not isinstance(argument, syntax.Name | syntax.Star):
            raise CompileError(argument.loc, "expected the name of a device type, or *")
    return [each.name if isinstance(each, syntax.Name) else "*" for each in clause.arguments]


def for_this_device(written: Sequence[syntax.Clause], ctx: Context) -> list[syntax.Clause]:
    """The default clauses, overridden by the `device_type` group for what is being compiled."""
    groups: dict[str, list[syntax.Clause]] = {}
    defaults = group = list[syntax.Clause]()
    for clause in written:
        if clause.name == "device_type":
            group = []
            groups |= dict.fromkeys(device_type_names(clause), group)
        elif group is not defaults and clause.name not in _DEVICE_SPECIFIC.split():
            raise CompileError(clause.loc, f"'{clause.name}' must come before any 'device_type'")
        else:
            group.append(clause)
    names = ("nvidia", "*") if ctx.options.offload_arch else ("multicore", "host", "*")
    specific = next((groups[name] for name in names if name in groups), [])
    overridden = {clause.name for clause in specific}
    if "seq" in overridden or any(clause.name == "seq" for clause in defaults):
        overridden.update(LEVEL_CLAUSES if overridden.intersection(LEVEL_CLAUSES) else ())
    return [clause for clause in defaults if clause.name not in overridden] + specific


def _selector_of(item: tree.Expr) -> tree.Expr:
    while isinstance(item, tree.VariableRef) and item.variable.selector and not item.subscripts:
        item = item.variable.selector
    return item


def data_items(clause: syntax.Clause, ctx: Context) -> list[Map]:
    flags = DATA_CLAUSES[clause.name] + ["zero"] * ("zero" in clauses.modifier_names(clause))
    found = maps.items(clause, flags, ctx)
    for each in found if "pointer" in flags else ():
        if (selector := _selector_of(each.object)) is not each.object and tree.is_mutable(selector):
            message = f"an associate name is not a pointer; '{clause.name}' applies to its selector"
            ctx.diagnostics.warning("legacy", each.loc, message)
            each.object = selector
        if not tree.is_mutable(each.object):
            message = f"an item of '{clause.name}' must be a pointer or an allocatable"
            raise CompileError(each.loc, message)
    return found


def scalars(clause: syntax.Clause, ctx: Context) -> Clause:
    """A clause whose arguments are conditions, counts or queues."""
    analyze = clauses.integer
    if clause.name in ("if", "self"):
        analyze = clauses.logical
    elif clause.name in ("num_gangs", "num_workers", "vector_length"):
        analyze = clauses.positive
    limit = {"self": 1, "num_gangs": 3}.get(clause.name, len(clause.arguments))
    if len(clause.arguments) > limit:
        message = f"'{clause.name}' has too many arguments"
        raise CompileError(clause.arguments[limit].loc, message)
    modifiers = {
        each.name: [clauses.integer(argument, ctx) for argument in each.arguments]
        for each in clause.modifiers
    }
    values = [analyze(argument, ctx) for argument in clause.arguments]
    return Clause(clause.loc, clause.name, values, modifiers=modifiers)


def keyword(clause: syntax.Clause) -> str:
    assert isinstance(clause.arguments[0], syntax.Name)
    return clause.arguments[0].name
