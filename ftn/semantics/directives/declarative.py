"""Directives of the specification part."""

from collections.abc import Callable
from functools import partial

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.directives import clauses, inductions, reductions, requirements, variants
from ftn.semantics.directives.nodes import Directive
from ftn.semantics.tree import ScopeKind, Variable
from ftn.support.diagnostics import CompileError

_BY_ADDRESS = (tree.ArrayForm.EXPLICIT, tree.ArrayForm.ASSUMED_SIZE)
_STATIC_SCOPES = (ScopeKind.MODULE, ScopeKind.SUBMODULE, ScopeKind.PROGRAM, ScopeKind.BLOCK_DATA)


def analyze(node: syntax.Directive, ctx: Context) -> None:
    if node.name in _ANALYZERS:
        _ANALYZERS[node.name](node, ctx)
    else:
        raise CompileError(node.loc, f"'{node.name}' cannot stand among declarations")


def _own_variable(item: syntax.Expr, directive: str, ctx: Context) -> Variable:
    variable = clauses.whole_variable(clauses.designator(item, ctx), directive)
    if variable.scope is not ctx.scope:
        message = f"'{directive}' must be where '{variable.name}' is declared"
        raise CompileError(item.loc, message)
    if variable.cray_pointer is not None:
        raise CompileError(
            item.loc, f"'{variable.name}' cannot be in '{directive}': it is a Cray pointee"
        )
    if variable.storage is not None:
        advice = "name its common block" if variable.storage.is_common else "it is equivalenced"
        raise CompileError(item.loc, f"'{variable.name}' cannot be in '{directive}': {advice}")
    return variable


def _threadprivate(node: syntax.Directive, ctx: Context) -> None:
    assert node.argument is not None
    for item in node.argument.arguments:
        if isinstance(item, syntax.CommonName):
            block = clauses.common_block(item, ctx)
            for member in block.members:
                member.threadprivate = True
            continue
        variable = _own_variable(item, "threadprivate", ctx)
        if not (variable.save or ctx.scope.kind in _STATIC_SCOPES):
            raise CompileError(item.loc, f"'{variable.name}' needs SAVE to be threadprivate")
        if variable.coshape:
            raise CompileError(item.loc, f"the coarray '{variable.name}' cannot be threadprivate")
        if "groupprivate" in variable.marks:
            raise CompileError(item.loc, f"'{variable.name}' is groupprivate already")
        variable.threadprivate = True


def _groupprivate(node: syntax.Directive, ctx: Context) -> None:
    assert node.argument is not None
    for item in node.argument.arguments:
        if isinstance(item, syntax.CommonName):
            raise CompileError(item.loc, "a common block is not supported in 'groupprivate'")
        variable, problem = _own_variable(item, "groupprivate", ctx), None
        if not (variable.save or ctx.scope.kind in _STATIC_SCOPES):
            problem = "it needs SAVE"
        elif variable.init is not None or variable.data:
            problem = "it has an initial value"
        elif variable.threadprivate:
            problem = "it is threadprivate"
        elif variable.allocatable or variable.pointer or not variable.type.is_trivial:
            problem = "only numbers and logicals of fixed shape are supported"
        if problem:
            raise CompileError(item.loc, f"'{variable.name}' cannot be groupprivate: {problem}")
        variable.marks["groupprivate"] = True
        ctx.unit.requires |= requirements.GROUPPRIVATE


def _allocate(node: syntax.Directive, ctx: Context) -> None:
    """Every predefined allocator gives ordinary memory, so only the alignment has an effect."""
    given = Directive(node.loc, "omp", node.name, clauses.typed_all(node.clauses, ctx))
    if node.argument is None:
        raise CompileError(node.loc, "'allocate' needs a list, or an ALLOCATE statement after it")
    if not given.clause("allocator"):
        requirements.check_allocator(node.loc, ctx)
    for item in node.argument.arguments:
        if isinstance(item, syntax.CommonName):
            variables = clauses.common_block(item, ctx).members[:1]
        else:
            variables = [_own_variable(item, "allocate", ctx)]
        for variable in variables:
            if variable.allocatable or variable.pointer or variable.dummy:
                message = "this 'allocate' cannot name an allocatable, a pointer or a dummy"
                raise CompileError(item.loc, message)
            variable.marks["alignment"] = tree.constant_int(given.expression("align")) or 1


def _declare_simd(node: syntax.Directive, ctx: Context) -> None:
    procedure = ctx.scope.procedure
    if procedure is None or procedure.is_main:
        raise CompileError(node.loc, "'declare simd' belongs in a subroutine or a function")
    for name in node.argument.arguments if node.argument else ():
        other = ctx.lookup(name.name) if isinstance(name, syntax.Name) else None
        is_declared_here = other is not None and other.scope is ctx.scope
        if not isinstance(name, syntax.Name) or not (
            name.name == procedure.name or is_declared_here
        ):
            raise CompileError(name.loc, f"this must be '{procedure.name}'")
    given = clauses.typed_all(node.clauses, ctx)
    clauses.at_most_one(given, "inbranch", "notinbranch")
    clauses.require_distinct(node.clauses, "linear", "uniform")
    uniform = tree.variables_in(clause for clause in given if clause.name == "uniform")
    for clause in given:
        for step in clause.modifiers.get("step", ()):
            if not isinstance(step, tree.Constant) and tree.whole_object(step) not in uniform:
                raise CompileError(step.loc, "this step must be a constant or a 'uniform' argument")
    for clause in given:
        for item in clause.expressions if clause.name != "simdlen" else ():
            if not clauses.whole_variable(item, clause.name).dummy:
                raise CompileError(item.loc, f"'{clause.name}' takes dummy arguments here")
    if procedure.result is not None and "simd" not in procedure.marks:
        words = [_lane_word(each, uniform) for each in (procedure.result, *procedure.dummies)]
        if all(words) and any(word != "ptr" for word in words[1:]):
            procedure.marks["simd"] = words


def _lane_word(variable: Variable, uniform: list[Variable]) -> str | None:
    """How a vector version takes it, if it can; see ftn/codegen/vector_versions.py."""
    type, is_read = variable.type, variable.value or variable.intent == "in"
    if variable.optional or variable.pointer or variable.allocatable or variable.volatile:
        return None
    if variable.array is not None:
        is_plain = type.is_trivial and variable.array.form in _BY_ADDRESS
        return "ptr" if is_plain and variable in uniform else None
    letter = {tree.Category.REAL: "f", tree.Category.INTEGER: "i"}.get(type.category)
    if letter is None or type.kind not in (4, 8) or (variable.dummy and not is_read):
        return None
    return f"{'&' * (variable.dummy and not variable.value)}{letter}{8 * type.kind}"


def analyze_error(node: syntax.Directive, ctx: Context) -> list[tree.Stmt]:
    """Reports now, or gives what will at run time."""
    result = Directive(node.loc, "omp", "error", clauses.typed_all(node.clauses, ctx))
    if result.keyword("at") == "execution":
        if ctx.procedure is not None and ctx.procedure.pure:
            raise CompileError(node.loc, "'at(execution)' cannot be in a pure procedure")
        return [result]
    message = result.expression("message")
    if message is not None and not isinstance(message, tree.Constant):
        raise CompileError(message.loc, "a message at compilation must be constant")
    is_warning = result.keyword("severity") == "warning"
    report = partial(ctx.diagnostics.warning, "openmp") if is_warning else ctx.diagnostics.error
    report(node.loc, message.value if message else "an 'error' directive was reached")
    return []


def _error(node: syntax.Directive, ctx: Context) -> None:
    ctx.scope.directives += analyze_error(node, ctx)


def _assumes(node: syntax.Directive, ctx: Context) -> None:
    if ctx.scope.kind in (ScopeKind.PROGRAM, ScopeKind.BLOCK, ScopeKind.BLOCK_DATA):
        raise CompileError(node.loc, "'assumes' belongs in a module, a subroutine or a function")
    _only_check(node, ctx)


def _only_check(node: syntax.Directive, ctx: Context) -> None:
    clauses.typed_all(node.clauses, ctx)


def _metadirective(node: syntax.Directive, ctx: Context) -> None:
    (condition, chosen), *_ = variants.candidates(node, ctx)
    if condition is not None:
        raise CompileError(condition.loc, "among declarations, this condition must be constant")
    if chosen is not None:
        analyze(chosen, ctx)


_ANALYZERS: dict[str, Callable[[syntax.Directive, Context], None]] = {
    "threadprivate": _threadprivate,
    "groupprivate": _groupprivate,
    "requires": requirements.analyze,
    "declare reduction": reductions.declare,
    "declare induction": inductions.declare,
    "declare simd": _declare_simd,
    "declare variant": variants.declare,
    "allocate": _allocate,
    "error": _error,
    "assumes": _assumes,
    "nothing": _only_check,
    "metadirective": _metadirective,
}
