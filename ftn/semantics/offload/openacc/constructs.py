"""Where each directive may stand, and the directives that only manage data and devices."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.directives import regions
from ftn.semantics.directives.nodes import Clause
from ftn.semantics.offload import implied, maps, translation
from ftn.semantics.offload.nodes import Compute, Control, Data, Loop, Map
from ftn.semantics.offload.openacc import clauses, compute, loops
from ftn.semantics.offload.state import state_of
from ftn.support.diagnostics import CompileError

_ACTIONS: dict[str, Literal["enter", "exit", "update"]] = {
    "enter data": "enter",
    "exit data": "exit",
    "update": "update",
}
_DEVICE_TYPES = ("host", "multicore", "default", "nvidia", "radeon", "sim", "*")


def analyze_acc(directive: syntax.Directive, ctx: Context) -> list[tree.Stmt]:
    name = directive.leaves[0]
    state_of(ctx)  # asks for the work at the end of the file
    if name not in _DIRECTIVES:
        raise CompileError(directive.loc, f"'{name}' belongs among the declarations")
    if name not in ("loop", "cache"):
        _check_placement(directive, ctx)
    if name not in ("init", "set", "shutdown"):
        directive = replace(directive, clauses=clauses.for_this_device(directive.clauses, ctx))
    return _DIRECTIVES[name](directive, ctx)


def _check_placement(directive: syntax.Directive, ctx: Context) -> None:
    for outer in regions.enclosing(ctx):
        if isinstance(outer, Compute | Loop):
            message = f"'{directive.name}' cannot be inside '{outer.name}'"
            raise CompileError(directive.loc, message, [(outer.loc, "that construct starts here")])


def _data(directive: syntax.Directive, ctx: Context) -> list[tree.Stmt]:
    node = Data(directive.loc, "acc", directive.name, action=_ACTIONS.get(directive.name, "region"))
    given = {clause.name for clause in directive.clauses}
    for clause in directive.clauses:
        with ctx.diagnostics.recovering():
            _data_clause(node, clause, ctx)
    if not given - {"if", "async", "wait", "finalize", "if_present"} and node.name != "data":
        ctx.diagnostics.warning(
            "openacc", node.loc, f"no clause of this '{node.name}' names any data"
        )
    for each in node.maps + node.translated:
        if "finalize" in given:
            each.flags.append("delete")
        if node.name in ("update", "host_data") and "if_present" not in given:
            each.flags.append("present")
    if directive.body is not None:
        implied.add_descriptors(node.maps)
        regions.structured_block(node, directive.body, ctx)
        translation.name_translated_components(node)
    return [node]


def _data_clause(node: Data, clause: syntax.Clause, ctx: Context) -> None:
    if clause.name == "self":
        clause = replace(clause, name="host")
    if clause.name in clauses.DATA_CLAUSES:
        node.maps += clauses.data_items(clause, ctx)
    elif clause.name == "use_device":
        node.translated += translation.translated_items(clause, ctx)
    elif clause.name == "deviceptr":
        node.device_pointers += maps.whole_variables(clause, ctx)
    elif clause.name == "default":
        node.default = clauses.keyword(clause)
    elif clause.name not in ("finalize", "if_present"):
        node.clauses.append(clauses.scalars(clause, ctx))


def attachment(call: tree.Call) -> Data:
    """acc_attach and its like need the pointer itself, which no call could pass them."""
    name, (pointer, *queue) = call.procedure.name, filter(None, call.arguments)
    if tree.whole_object(pointer) is None or not tree.is_mutable(pointer):
        message = f"the argument of '{name}' must be a pointer or an allocatable"
        raise CompileError(pointer.loc, message)
    directive = "enter data" if "attach" in name else "exit data"
    node = Data(call.loc, "acc", directive, action=_ACTIONS[directive])
    node.maps.append(Map(pointer.loc, pointer, ["pointer"] + ["delete"] * ("finalize" in name)))
    node.clauses += [Clause(call.loc, "async", [each]) for each in queue]
    return node


def _control(directive: syntax.Directive, ctx: Context) -> list[tree.Stmt]:
    node = Control(directive.loc, "acc", directive.name)
    if node.name == "wait":
        node.clauses.append(clauses.scalars(directive.argument or _bare_wait(directive), ctx))
    for clause in directive.clauses:
        if clause.name != "device_type":
            node.clauses.append(clauses.scalars(clause, ctx))
            continue
        node.device_types += clauses.device_type_names(clause)
        for name in node.device_types:
            if name not in _DEVICE_TYPES:
                known = ", ".join(_DEVICE_TYPES[:-1])
                raise CompileError(clause.loc, f"'{name}' is none of the device types: {known}")
    if node.name == "set" and all(clause.name == "if" for clause in directive.clauses):
        raise CompileError(node.loc, "'set' needs 'default_async', 'device_num' or 'device_type'")
    if node.name == "set" and len(node.device_types) > 1:
        raise CompileError(node.loc, "'set' takes one device type")
    return [node]


def _bare_wait(directive: syntax.Directive) -> syntax.Clause:
    return syntax.Clause(directive.loc, "wait")


def _cache(directive: syntax.Directive, ctx: Context) -> list[tree.Stmt]:
    """A hint for GPUs, which the loops around it carry."""
    assert directive.argument is not None
    items = maps.items(directive.argument, ["present"], ctx)
    for loop in regions.enclosing(ctx):
        if isinstance(loop, Loop):
            loop.cached += [maps.root_of(each.object) for each in items]
    return []


def _compare(directive: syntax.Directive, ctx: Context) -> list[tree.Stmt]:
    message = "'compare' is for nvfortran's checking tool, and is ignored"
    ctx.diagnostics.warning("legacy", directive.loc, message)
    return []


_DIRECTIVES: dict[str, Callable[[syntax.Directive, Context], list[tree.Stmt]]] = {
    **dict.fromkeys(("parallel", "serial", "kernels"), compute.analyze),
    **dict.fromkeys(("data", "host_data", *_ACTIONS), _data),
    **dict.fromkeys(("wait", "init", "set", "shutdown"), _control),
    "loop": loops.analyze,
    "cache": _cache,
    "compare": _compare,
}
