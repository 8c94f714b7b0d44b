"""What declarative directives say about variables and procedures.

Both get the mark "device": the clause that put a variable there, or a procedure's level.
"""

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.directives import clauses, requirements
from ftn.semantics.offload import maps
from ftn.semantics.offload.nodes import Data, Map, Resident
from ftn.semantics.offload.openacc.clauses import LEVEL_CLAUSES, data_items, for_this_device
from ftn.semantics.offload.state import state_of
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

_STATIC_CLAUSES = ("create", "copyin", "device_resident", "link")
_MODULES = (tree.ScopeKind.MODULE, tree.ScopeKind.SUBMODULE, tree.ScopeKind.BLOCK_DATA)


def _make_resident(variable: tree.Variable, clause: str, loc: Location, ctx: Context) -> None:
    """A linked variable has no device copy until a directive maps it."""
    if variable.threadprivate:
        raise CompileError(loc, f"'{variable.name}' is threadprivate, and cannot be on a device")
    if "groupprivate" in variable.marks:
        return
    if (variable.marks.setdefault("device", clause) == "link") != (clause == "link"):
        raise CompileError(loc, f"'{variable.name}' cannot be both linked and on the device")
    if clause != "link" and ctx.scope.kind is not tree.ScopeKind.INTERFACE:
        has_value = variable.init is not None or bool(variable.data) or variable.storage is not None
        is_copied = clause in ("copyin", "enter") or has_value or not _is_plain(variable)
        item = Map(loc, tree.reference(variable, loc), ["to"] if is_copied else [])
        ctx.scope.directives.append(Resident(loc, [item]))


def _is_plain(variable: tree.Variable) -> bool:
    return not (variable.allocatable or variable.pointer or variable.type.derived)


def analyze_declare(directive: syntax.Directive, ctx: Context) -> None:
    """A variable that is not static is in a data region that lasts as long as its scope."""
    region = Data(directive.loc, "acc", "declare")
    in_module = ctx.scope.kind in _MODULES
    for clause in directive.clauses:
        if in_module and clause.name not in _STATIC_CLAUSES:
            allowed = ", ".join(_STATIC_CLAUSES)
            raise CompileError(clause.loc, f"in a module, 'declare' takes only {allowed}")
        if clause.name == "deviceptr":
            region.device_pointers += maps.whole_variables(clause, ctx)
            continue
        found = maps.items(clause, [], ctx) if clause.name == "link" else data_items(clause, ctx)
        for each in found:
            variable = maps.root_of(each.object)
            is_whole = tree.whole_object(each.object) is variable
            # In a procedure, `copyin` must copy what the variable holds at each call.
            is_lasting = in_module or clause.name in ("create", "device_resident", "link")
            if is_lasting and tree.is_static(variable) and (is_whole or in_module):
                _make_resident(variable, clause.name, each.loc, ctx)
            elif clause.name == "link":
                raise CompileError(each.loc, "an item of 'link' must be a module's or in COMMON")
            else:
                region.maps.append(each)
                if is_whole and variable.allocatable and not variable.dummy:
                    variable.marks.setdefault("device", "local")
    if region.maps or region.device_pointers:
        ctx.scope.directives.append(region)


def _own_procedure(directive: syntax.Directive, ctx: Context) -> tree.Procedure:
    procedure = ctx.scope.procedure
    if procedure is None or procedure.is_main:
        message = f"outside a procedure, '{directive.name}' must name what it applies to"
        raise CompileError(directive.loc, message)
    return procedure


def _marks_of(node: syntax.Expr, ctx: Context) -> dict[str, str]:
    """Where to record what is said of a procedure that a directive names."""
    if not isinstance(node, syntax.Name):
        raise CompileError(node.loc, "expected the name of a procedure")
    own = ctx.scope.procedure
    symbol = own if own and own.name == node.name else ctx.lookup(node.name, node.loc)
    symbol = tree.namesake(symbol, node.name)
    if isinstance(symbol, tree.Procedure):
        return symbol.marks
    is_unknown = symbol is None or isinstance(symbol, tree.Generic | tree.IntrinsicName)
    if not is_unknown and not _may_be_procedure(symbol, ctx):
        raise CompileError(node.loc, f"'{node.name}' is not a procedure")
    return state_of(ctx).routines.setdefault(ctx.external_name(node.name), {})


def _may_be_procedure(symbol: tree.Symbol | None, ctx: Context) -> bool:
    if not isinstance(symbol, tree.Variable):
        return False
    return symbol.type.category is tree.Category.PROCEDURE or ctx.may_be_procedure(symbol)


def analyze_routine(directive: syntax.Directive, ctx: Context) -> None:
    if directive.argument is None:
        marks = _own_procedure(directive, ctx).marks
    else:
        marks = _marks_of(directive.argument.arguments[0], ctx)
    written = for_this_device(directive.clauses, ctx)
    level = clauses.at_most_one(written, *LEVEL_CLAUSES)
    marks["device"] = marks["routine"] = level.name if level else "seq"
    for clause in written:
        bound = clause.arguments[0] if clause.name == "bind" else None
        if isinstance(bound, syntax.Name):
            symbol = ctx.lookup(bound.name, bound.loc)
            known = symbol.link_name if isinstance(symbol, tree.Procedure) else None
            marks["bind"] = known or ctx.external_name(bound.name)
        elif isinstance(bound, syntax.StringLiteral):
            marks["bind"] = bound.value
        elif bound is not None:
            raise CompileError(bound.loc, "'bind' takes a name or a string")


def analyze_declare_target(directive: syntax.Directive, ctx: Context) -> None:
    requirements.note_device_construct(ctx, directive.loc)
    lists = [each for each in directive.clauses if each.name in ("to", "enter", "link", "local")]
    lists += [directive.argument] if directive.argument else []
    for clause in directive.clauses:
        if clause.name == "indirect" and clause.arguments:
            clauses.logical(clause.arguments[0], ctx)
        if clause.name == "device_type" and clauses.typed(clause, ctx).keyword == "host":
            return
    if not lists:
        _own_procedure(directive, ctx).marks.setdefault("device", "seq")
    for clause in lists:
        for item in maps.without_constants(clause, ctx).arguments:
            if isinstance(item, syntax.Name) and not _is_data(item, ctx):
                _marks_of(item, ctx).setdefault("device", "seq")
                continue
            single = syntax.Clause(clause.loc, clause.name, arguments=[item])
            for variable, loc in maps.whole_variables(single, ctx).items():
                if not tree.is_static(variable):
                    message = f"'{variable.name}' must have SAVE to be in 'declare target'"
                    raise CompileError(loc, message)
                _make_resident(variable, "link" if clause.name == "link" else "enter", loc, ctx)


def _is_data(name: syntax.Name, ctx: Context) -> bool:
    symbol = ctx.lookup(name.name, name.loc)
    if not isinstance(symbol, tree.Variable) or symbol.result:
        return False
    return tree.is_static(symbol) or not _may_be_procedure(symbol, ctx)
