"""Subprograms, ENTRY points and interface bodies, up to their executable statements.

A procedure is made from its first statement, with dummies that have only their names. Its
specification part is analyzed when something first needs more than that.
"""

from collections.abc import Callable
from functools import partial

from ftn.parser import tree as syntax
from ftn.semantics import names, tree
from ftn.semantics.context import Context
from ftn.semantics.declarations import cuda, link_names
from ftn.semantics.declarations.objects import entities, storage
from ftn.semantics.declarations.part import Definition, Part, redeclared
from ftn.semantics.declarations.procedures import checks
from ftn.semantics.declarations.procedures.finding import find_procedure
from ftn.semantics.tree import Procedure, Scope, ScopeKind, Variable
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

# Analyzes a specification part, which may in turn declare procedures.
Analyze = Callable[[list[syntax.Stmt], Part], None]
Header = syntax.Subprogram | syntax.Entry


def declare_external(node: syntax.Subprogram, ctx: Context, analyze: Analyze) -> Definition:
    if node.kind == "procedure" or "module" in node.prefixes:
        raise CompileError(node.loc, "a separate module procedure belongs in a module or submodule")
    definition = _declare(node, ScopeKind.PROCEDURE, None, ctx, analyze)
    for procedure in (definition.procedure, *definition.procedure.entries):
        procedure.link_name = ctx.external_name(procedure.name)
        definition.part.when_gathered.append(partial(_name_itself, procedure, definition.part))
    return definition


def _name_itself(procedure: Procedure, part: Part) -> None:
    """An external procedure has no host to find its own name in."""
    name = procedure.name
    if name not in part.declared and part.ctx.peek(name) is None:
        part.scope.names[name] = procedure


def declare_contained(node: syntax.Subprogram, host: Part, analyze: Analyze) -> None:
    # As gfortran does, take a MODULE prefix with no interface in a module to mean nothing.
    may_have_interface = host.scope.kind is ScopeKind.SUBMODULE or node.name in host.procedures
    if node.kind == "procedure" or ("module" in node.prefixes and may_have_interface):
        _declare_separate(node, host, analyze)
        return
    definition = _declare(node, ScopeKind.PROCEDURE, host.scope, host.ctx, analyze)
    definition.procedure.host = host.scope.procedure
    host.definitions.append(definition)
    for procedure in (definition.procedure, *definition.procedure.entries):
        procedure.link_name = link_names.contained(host.scope, procedure.name)
        if procedure.name in host.declared:
            declared = host.declared.pop(procedure.name)
            procedure.erroneous = True
            error = redeclared(procedure.name, procedure.loc, declared.loc)
            host.ctx.diagnostics.add(error.diagnostic)
        _name(procedure, host)


def declare_interface_body(
    node: syntax.Subprogram, abstract: bool, host: Part, analyze: Analyze
) -> None:
    procedure = _declare(node, ScopeKind.INTERFACE, host.scope, host.ctx, analyze).procedure
    assert procedure.inner is not None
    procedure.abstract = abstract
    if "module" in node.prefixes:
        procedure.link_name = link_names.contained(host.scope, node.name)
        procedure.separate = host.has_separate_procedures = True
    else:
        procedure.link_name = host.ctx.external_name(node.name)
        procedure.inner.imports = {node.name}
        if not abstract:
            host.when_built.append(partial(_note_if_external, procedure, host))
    _name(procedure, host)


def _note_if_external(body: Procedure, host: Part) -> None:
    if body.name in host.procedures:
        host.ctx.interface_bodies.append(body)


def _name(procedure: Procedure, host: Part) -> None:
    if earlier := host.procedures.get(procedure.name):
        raise redeclared(procedure.name, procedure.loc, earlier.loc)
    host.procedures[procedure.name] = procedure
    if not isinstance(host.scope.names.get(procedure.name), tree.Generic):
        host.add(procedure)


def settle_interface_bodies(part: Part) -> None:
    """An interface body may be that of a dummy or a pointer, which other statements say."""
    for name in [name for name in part.procedures if name in part.declared]:
        declared = part.declared[name]
        if part.procedures[name].abstract:
            error = redeclared(name, declared.loc, part.procedures[name].loc)
            part.ctx.diagnostics.add(error.diagnostic)
        declared.interface = part.procedures.pop(name)
        declared.attributes["external"] = syntax.Attribute(declared.loc, "external")
        if part.scope.names.get(name) is declared.interface:
            del part.scope.names[name]


def _declare(
    node: syntax.Subprogram,
    kind: ScopeKind,
    host: Scope | None,
    ctx: Context,
    analyze: Analyze,
) -> Definition:
    scope = Scope(kind, node.name, host)
    part = Part(ctx, scope, node)
    procedure = scope.procedure = _from_header(node, node.name, node.loc, node, part)
    if procedure.result is not None:
        part.declared[procedure.result.name].type = node.type
    headers: list[tuple[Procedure, Header]] = [(procedure, node)]
    for stmt in node.body:
        if isinstance(stmt, syntax.Entry):
            if host is not None and not link_names.is_module(host):
                raise CompileError(stmt.loc, "an internal procedure cannot have an ENTRY")
            entry = _from_header(stmt, stmt.name.name, stmt.name.loc, node, part)
            entry.pending = partial(names.complete, procedure)
            procedure.entries.append(entry)
            headers.append((entry, stmt))
    for each, header in headers:
        part.when_built.append(partial(_finish_header, each, header, part))
    if procedure.result is not None and procedure.entries:
        part.when_built.append(partial(storage.associate_results, procedure))
    return _defer(Definition(procedure, node, part), analyze)


def _defer(definition: Definition, analyze: Analyze) -> Definition:
    procedure, part = definition.procedure, definition.part

    def analyze_specification() -> None:
        with part.ctx.subprogram(part.scope):
            step = partial(analyze, definition.node.specification, part)
            definition.abandoned = not part.attempt(step)
        for each in (procedure, *procedure.entries):
            each.pending = None
            variables = [*each.dummies, *([each.result] if each.result else [])]
            each.erroneous |= definition.abandoned or any(v.erroneous for v in variables)

    procedure.pending = analyze_specification
    return definition


def _from_header(
    header: Header, name: str, loc: Location, subprogram: syntax.Subprogram, part: Part
) -> Procedure:
    prefixes = subprogram.prefixes
    procedure = Procedure(name, loc, inner=part.scope, scope=part.scope.parent)
    procedure.elemental = "elemental" in prefixes
    procedure.simple = "simple" in prefixes
    is_pure = procedure.elemental and "impure" not in prefixes
    procedure.pure = is_pure or procedure.simple or "pure" in prefixes
    procedure.recursive = "recursive" in prefixes
    procedure.bind_c = header.bind is not None
    if subprogram.inlining:
        procedure.marks["inlining"] = subprogram.inlining
    if subprogram.cuda:
        part.attempt(partial(cuda.describe_procedure, procedure, subprogram, part.ctx))
        part.when_built.append(partial(cuda.set_launch_bounds, procedure, subprogram, part.ctx))
    for dummy in header.dummies:
        if dummy.name == "*":
            procedure.alternate_returns += 1
            continue
        variable = _header_variable(dummy, part)
        if variable in procedure.dummies or dummy.name == name:
            part.ctx.diagnostics.error(dummy.loc, f"'{dummy.name}' stands twice in this statement")
            procedure.erroneous = True
        variable.dummy = True
        procedure.dummies.append(variable)
    if subprogram.kind == "function":
        procedure.result = _header_variable(header.result or syntax.Name(loc, name), part)
        procedure.result.result = True
    return procedure


def _header_variable(name: syntax.Name, part: Part) -> Variable:
    declared = part.entity(name.name, name.loc)
    if declared.variable is None:
        declared.variable = Variable(name.name, name.loc, tree.VOID, scope=part.scope)
    return declared.variable


def _finish_header(procedure: Procedure, header: Header, part: Part) -> None:
    if procedure.host is None:
        label = link_names.binding_label(header.bind, procedure.name, part.ctx)
        procedure.link_name = label or procedure.link_name
    checks.check_procedure(procedure, part.ctx)
    if isinstance(header, syntax.Entry) and procedure.name in _result_names(part):
        raise CompileError(procedure.loc, f"'{procedure.name}' is already the name of a result")
    host = part.scope.parent
    is_dummy = (
        host and host.procedure and procedure.name in (d.name for d in host.procedure.dummies)
    )
    if is_dummy and part.scope.kind is ScopeKind.INTERFACE and header.bind and header.bind.value:
        raise CompileError(header.bind.loc, "a dummy procedure cannot have a binding name")


def _result_names(part: Part) -> list[str]:
    """The names that RESULT clauses give."""
    assert isinstance(part.unit, syntax.Subprogram)
    headers = (part.unit, *part.unit.body)
    return [h.result.name for h in headers if isinstance(h, Header) and h.result]


def _declare_separate(node: syntax.Subprogram, host: Part, analyze: Analyze) -> None:
    """The definition gets no name of its own: callers see it through its interface."""
    ctx = host.ctx
    name = syntax.Name(node.loc, node.name)
    interface = host.procedures.get(node.name) or find_procedure(name, ctx)
    if not isinstance(interface, Procedure) or not interface.separate:
        message = f"'{node.name}' has no interface with the MODULE prefix in a parent of this unit"
        raise CompileError(node.loc, message)
    if node.kind == "procedure":
        scope = Scope(ScopeKind.PROCEDURE, node.name, host.scope)
        procedure = scope.procedure = entities.declaration_like(interface, node.name, node.loc)
        procedure.inner, procedure.scope = scope, host.scope
        definition = _defer(Definition(procedure, node, Part(ctx, scope, node)), analyze)
        definition.part.when_gathered.append(partial(_adopt_dummies, interface, scope))
    else:
        definition = _declare(node, ScopeKind.PROCEDURE, host.scope, ctx, analyze)
    definition.procedure.marks = interface.marks
    definition.part.when_built.append(partial(_match_interface, definition.procedure, interface))
    host.definitions.append(definition)


def _adopt_dummies(interface: Procedure, scope: Scope) -> None:
    """MODULE PROCEDURE repeats no declarations, so the interface's variables become its own."""
    names.complete(interface)
    own = [*interface.dummies, *([interface.result] if interface.result else [])]

    def adopt(variable: Variable) -> None:
        if variable in own and scope.names.get(variable.name) is not variable:
            scope.names[variable.name] = variable
            for node in tree.walk(tree.specification_expressions(variable)):
                if isinstance(node, tree.VariableRef):
                    adopt(node.variable)
            variable.scope = scope
            scope.variables.append(variable)

    for variable in own:
        adopt(variable)


def _match_interface(procedure: Procedure, interface: Procedure) -> None:
    names.complete(interface)
    if procedure.bind_c and interface.bind_c and procedure.link_name != interface.link_name:
        message = (
            f"'{procedure.name}' has the binding name '{interface.link_name}' in its interface"
        )
        raise CompileError(procedure.loc, message)
    procedure.link_name, procedure.bind_c = interface.link_name, interface.bind_c
    if not any(variable.erroneous for variable in procedure.dummies):
        for fault in checks.differences(procedure, interface):
            message = f"'{procedure.name}' does not match its interface: {fault}"
            raise CompileError(procedure.loc, message)
