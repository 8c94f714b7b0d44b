"""`-fcheck=calls`: a call of an external or dummy procedure must agree with its definition.

Caller and callee each describe the procedure in a string, which `runtime/checks/calls.c` compares.
It has an item `FORM NAME TYPE;` for the procedure and then for each argument. The forms are:

    s  a scalar variable     a  an array         e  an array element    c  a constant or expression
    w  a scalar that is set  p  a procedure      v  by value            d  by descriptor
    m  allocatable, pointer  ?  anything
"""

from collections.abc import Sequence

from ftn.ir.core import Address, Value
from ftn.ir.dialects import fir
from ftn.lower.context import Context
from ftn.lower.procedures import conventions
from ftn.lower.procedures.arguments import Actual
from ftn.lower.procedures.conventions import Passing
from ftn.semantics import tree
from ftn.semantics.tree import Category, Procedure, Variable

_FORMS = {Passing.VALUE: "v", Passing.STRUCTURE: "v", Passing.DESCRIPTOR: "d", Passing.MUTABLE: "m"}


def _is_checked(ctx: Context, procedure: Procedure) -> bool:
    """Interfaces for C are loose on purpose, and a GPU has no room for the announcement."""
    is_for_gpu = ctx.options.offload_arch is not None and ctx.module.unit.has_device_code
    is_for_gpu |= procedure.execution is not None
    return not (procedure.bind_c or procedure.generated or procedure.is_main or is_for_gpu)


def _type(type: tree.Type) -> str:
    if type.category is Category.PROCEDURE:
        return "a procedure"
    if type.derived is not None or type.category is Category.ANY:
        return "of a derived type"  # each file has its own definition of a SEQUENCE type
    name = type.category.name.lower()
    return name if type.category is Category.CHARACTER else f"{name}({type.kind})"


def _heading(procedure: Procedure) -> str:
    result = procedure.result
    kind = f"a function that is {_type(result.type)}" if result else "a subroutine"
    return f"p {procedure.name} {kind};"


def _dummy(dummy: Variable, procedure: Procedure) -> str:
    form = _FORMS.get(conventions.passing(dummy, procedure))
    if dummy.no_arg_check or dummy.ignored or tree.is_assumed_type(dummy.type):
        form = "?"
    elif tree.is_dummy_procedure(dummy):
        form = "p"
    elif form is None:
        form = "a" if dummy.array else "w" if dummy.intent in ("out", "inout") else "s"
    return f"{form} {dummy.name} {_type(dummy.type)};"


def _actual(actual: Actual | None) -> str:
    expr = actual.expr if actual else None
    if actual is None or expr is None or not actual.has_length or isinstance(expr, tree.Null):
        return "? - -;"
    if expr.type.category is Category.PROCEDURE:
        form = "p"
    elif expr.shape:
        form = "a"
    elif not actual.is_definable:
        form = "c"
    else:
        # Old codes pass a common block's first member, to reach the whole block.
        is_start = any(part.subscripts or tree.named_by(part).storage for part in tree.parts(expr))
        form = "e" if is_start else "s"
    return f"{form} - {_type(expr.type)};"


def _own(procedure: Procedure) -> str:
    return _heading(procedure) + "".join(_dummy(each, procedure) for each in procedure.dummies)


def announce(
    ctx: Context, procedure: Procedure, actuals: Sequence[Actual | None], callee: Value
) -> None:
    """Just before the call."""
    is_external = "_MOD_" not in procedure.link_name and procedure.host is None
    if (is_external or not procedure.explicit) and _is_checked(ctx, procedure):
        given = _heading(procedure) + "".join(map(_actual, actuals))
        signature = ctx.b.string((_own(procedure) if procedure.explicit else given).encode())
        ctx.b.runtime("pyf_announce_call", callee, signature, ctx.b.where())


def check_on_entry(ctx: Context, procedure: Procedure) -> None:
    b, accepted = ctx.b, f"{procedure.link_name}.accepted"
    if procedure.host is None and _is_checked(ctx, procedure):
        b.symbol(fir.Global, accepted, size=8, linkage="internal")
        signature = b.string(_own(procedure).encode())
        b.runtime("pyf_check_call", Address(procedure.link_name), signature, Address(accepted))
