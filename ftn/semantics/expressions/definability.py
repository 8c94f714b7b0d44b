"""What a program may change, and why not the rest."""

from ftn.semantics import names, tree
from ftn.semantics.context import Context
from ftn.semantics.tree import Expr, ScopeKind, Variable
from ftn.support.diagnostics import CompileError


def require_definable(expr: Expr, ctx: Context, association: bool = False) -> None:
    """With `association`, what is to change is a pointer itself, not its target."""
    if reason := why_not_definable(expr, ctx, association):
        raise CompileError(expr.loc, f"cannot change this: {reason}")


def why_not_definable(expr: Expr, ctx: Context, association: bool = False) -> str | None:
    variable = tree.base_variable(expr)
    if variable is None:
        if tree.is_pointer(expr) and not association:
            return None
        return f"it is {'a constant' if isinstance(expr, tree.Constant) else 'not a variable'}"
    name = variable.name
    if variable.parameter:
        return f"'{name}' is a named constant"
    if variable.array is None and _is_loop_variable(variable, ctx):
        return f"'{name}' is the variable of an enclosing loop"
    if reason := why_pure_must_not_change(variable, ctx):
        return reason
    if ctx.procedure is not None and ctx.procedure.pure and tree.coindexing(expr):
        return f"it is coindexed, and '{ctx.procedure.name}' is pure"
    if variable.intent != "in" and not variable.protected and variable.selector is None:
        return None
    path = tree.path_of(expr)
    if any(each.pointer for each in (path[:-1] if association else path)):
        return None
    if variable.selector is not None:
        if not tree.is_variable(variable.selector) or tree.has_vector_subscript(variable.selector):
            return f"'{name}' is associated with a value, not a variable"
        return why_not_definable(variable.selector, ctx, association and variable.pointer)
    if variable.intent == "in":
        return f"'{name}' has INTENT(IN)"
    if variable.scope is not None and variable.scope not in names.hosts(ctx.scope):
        return f"'{name}' is PROTECTED outside module '{variable.scope.name}'"
    return None


def _is_loop_variable(variable: Variable, ctx: Context) -> bool:
    for construct in ctx.constructs:
        if isinstance(construct, tree.Do):
            if construct.range.variable is variable:
                return True
        elif isinstance(construct, tree.DoConcurrent | tree.Forall) and any(
            each.variable is variable for each in construct.ranges
        ):
            return True
    return False


def why_pure_must_not_change(variable: Variable, ctx: Context) -> str | None:
    """How a variable belongs to the world outside the pure procedure at hand, if it does."""
    procedure, scope = ctx.procedure, variable.scope
    if procedure is None or not procedure.pure:
        return None
    is_of_unit = scope is not None and scope.kind in (ScopeKind.PROCEDURE, ScopeKind.PROGRAM)
    if tree.is_global(variable):
        place = "is in a module or a common block"
    elif is_of_unit and scope is not ctx.unit_scope:
        place = "is a variable of the host"
    else:
        return None
    return f"'{variable.name}' {place}, and '{procedure.name}' is pure"
