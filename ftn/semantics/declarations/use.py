"""USE, IMPORT and IMPLICIT: where a scope's other names and types come from."""

from ftn.parser import tree as syntax
from ftn.semantics import names, tree
from ftn.semantics.declarations.part import Part
from ftn.semantics.declarations.type_specs import analyze_type_spec
from ftn.support.diagnostics import CompileError, did_you_mean


def analyze_use(stmt: syntax.Use, part: Part) -> None:
    ctx, scope, name = part.ctx, part.scope, stmt.module
    if any(h.kind is tree.ScopeKind.MODULE and h.name == name.name for h in names.hosts(scope)):
        in_submodule = any(h.kind is tree.ScopeKind.SUBMODULE for h in names.hosts(scope))
        if stmt.nature != "intrinsic" and not in_submodule:
            raise CompileError(name.loc, f"the module '{name.name}' cannot use itself")
    is_intrinsic = None if stmt.nature is None else stmt.nature == "intrinsic"
    found = ctx.library.find(name.name, name.loc, is_intrinsic)
    ctx.unit.requires |= found.requires
    module = found.scope
    if stmt.nature and any(
        u.module.name == name.name and u.module is not module for u in scope.uses
    ):
        raise CompileError(name.loc, f"this scope already uses another module '{name.name}'")
    use = next((use for use in scope.uses if use.module is module), None)
    if use is None:
        use = tree.Use(module)
        scope.uses.append(use)
    use.everything |= not stmt.only
    for item in stmt.items:
        is_generic = "(" in item.local or "(" in item.remote
        if item.local != item.remote and is_generic and not _are_defined_operators(item):
            raise CompileError(item.loc, "only a defined operator, as .op., can be renamed so")
        if ctx.use_resolver.exported(module, item.remote) is None:
            _report_missing(item, module, part)
            continue
        use.listed.setdefault(item.local, []).append(item.remote)
        if item.local != item.remote:
            use.renamed.add(item.remote)
    if ctx.options.openmp and ctx.use_resolver.exported(module, "!atomic_default_mem_order"):
        ctx.dispatch.check_atomic_order(name.loc, ctx)


def _are_defined_operators(item: syntax.UseItem) -> bool:
    return all(name.startswith("operator(.") for name in (item.local, item.remote))


def _report_missing(item: syntax.UseItem, module: tree.Scope, part: Part) -> None:
    name = item.remote
    if module.access.get(name) is False or part.ctx.use_resolver.in_scope(module, name):
        message = f"'{name}' is private in module '{module.name}'"
    else:
        public = [each for each in names.visible_names(module) if names.is_public(module, each)]
        message = f"module '{module.name}' has no public '{name}'{did_you_mean(name, public)}"
    part.ctx.diagnostics.error(item.loc, message)
    names.mark_erroneous(part.scope, item.local, item.loc)


def gather_import(stmt: syntax.Import, part: Part) -> None:
    scope = part.scope
    if scope.parent is None:
        raise CompileError(stmt.loc, "IMPORT needs a host: it belongs in an interface body")
    if stmt.mode in ("only", "none") and scope.imports is None:
        scope.imports = set()
    elif stmt.mode in (None, "all") and not stmt.names:
        scope.imports = None
    for name in stmt.names:
        if scope.imports is not None:
            scope.imports.add(name.name)
        if part.ctx.use_resolver.lookup(scope.parent, name.name, name.loc) is None:
            names.mark_erroneous(scope, name.name, name.loc)
            hint = did_you_mean(name.name, names.visible_names(scope.parent))
            part.ctx.diagnostics.error(name.loc, f"the host has no '{name.name}' to import{hint}")


def analyze_implicit_none(stmt: syntax.ImplicitNone, part: Part) -> None:
    scope = part.scope
    if stmt.externals:
        scope.implicit_externals = False
    if stmt.types:
        if any(scope.implicit.values()):
            raise CompileError(stmt.loc, "IMPLICIT NONE cannot follow another IMPLICIT statement")
        scope.implicit = dict.fromkeys("abcdefghijklmnopqrstuvwxyz$_")


def analyze_implicit(stmt: syntax.Implicit, part: Part) -> None:
    rules = part.scope.implicit
    if None in rules.values():
        raise CompileError(stmt.loc, "IMPLICIT cannot follow IMPLICIT NONE")
    for spec, letters in stmt.rules:
        type = analyze_type_spec(spec, part.ctx, forward=True)
        for letter in letters:
            if letter in rules:
                raise CompileError(spec.loc, f"the letter '{letter}' already has an implicit type")
            rules[letter] = type
