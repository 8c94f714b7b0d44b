"""Which function lowers each kind of node. The layers below reach this as `ctx.dispatch`.

The commonest cases come first.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ftn.ir.core import Value
from ftn.lower import debug_info
from ftn.lower.context import Context
from ftn.lower.cuda import statements as cuda
from ftn.lower.directives import atomics, concurrent
from ftn.lower.directives import dispatch as directives
from ftn.lower.entities import Entity, Lowered, Mutable, Storage
from ftn.lower.intrinsics import dispatch as intrinsics
from ftn.lower.io import statements as io
from ftn.lower.offload import compute, data, declared, devices, results
from ftn.lower.offload import loops as device_loops
from ftn.lower.procedures import calls, variables
from ftn.lower.statements import allocation, assignment, control, selection
from ftn.lower.statements.masked import constructs as masked
from ftn.lower.values import arrays, coindexed, conditionals, constructors, designators, expressions
from ftn.semantics import tree
from ftn.semantics.cuda import nodes as cuda_nodes
from ftn.semantics.directives import nodes as directive_nodes
from ftn.semantics.io import nodes as io_nodes
from ftn.semantics.offload import nodes as offload_nodes
from ftn.support.diagnostics import CompileError


def expression(node: tree.Expr, ctx: Context) -> Lowered:
    match node:
        case tree.VariableRef():
            return designators.lower_variable(node, ctx)
        case tree.Constant():
            return expressions.lower_constant(node, ctx)
        case tree.Binary():
            return expressions.lower_binary(node, ctx)
        case tree.Unary():
            return expressions.lower_unary(node, ctx)
        case tree.Coindexed() | tree.ComponentRef() | tree.Substring() | tree.ComplexPart() if (
            tree.coindexing(node)
        ):
            return coindexed.lower_object(node, ctx)
        case tree.ComponentRef():
            return designators.lower_component(node, ctx)
        case tree.IntrinsicCall():
            result = intrinsics.lower_intrinsic(node, ctx)
            assert result is not None
            return result
        case tree.Call():
            return calls.lower_call(node, ctx)
        case tree.ProcedureRef():
            return calls.lower_procedure_reference(node, ctx)
        case tree.StructureConstructor():
            return constructors.lower_structure_constructor(node, ctx)
        case tree.ArrayConstructor():
            return constructors.lower_array_constructor(node, ctx)
        case tree.Substring():
            return designators.lower_substring(node, ctx)
        case tree.ComplexPart():
            return designators.lower_complex_part(node, ctx)
        case tree.Null():
            return expressions.lower_null(node, ctx)
        case tree.Let():
            return expressions.lower_let(node, ctx)
        case tree.Conditional():
            return conditionals.lower_conditional(node, ctx)
        case tree.ElementOf():
            return expressions.lower_element_of(node, ctx)
        case directive_nodes.Choice():
            return directives.lower_choice(node, ctx)
        case cuda_nodes.Fetch():
            return cuda.lower_fetch(node, ctx)
        case cuda_nodes.Reduced():
            return cuda.lower_reduced(node, ctx)
    raise _unsupported(node)


def statement(node: tree.Stmt, ctx: Context) -> None:
    """The guards pass over subclasses that have cases further down, and so need not load them."""
    if isinstance(node, tree.Assign | tree.Do) and node.is_batch:
        coindexed.begin_batch(ctx)
    match node:
        case tree.Assign() if type(node) is tree.Assign:
            assignment.lower_assign(node, ctx)
        case tree.If():
            control.lower_if(node, ctx)
        case tree.Do():
            control.lower_do(node, ctx)
        case tree.CallStmt() if type(node) is tree.CallStmt:
            _call_statement(node, ctx)
        case tree.Allocate():
            allocation.lower_allocate(node, ctx)
        case tree.Deallocate():
            allocation.lower_deallocate(node, ctx)
        case tree.PointerAssign():
            assignment.lower_pointer_assign(node, ctx)
        case tree.DoWhile():
            control.lower_do_while(node, ctx)
        case tree.Block():
            control.lower_block(node, ctx)
        case tree.Exit():
            control.lower_exit(node, ctx)
        case tree.Cycle():
            control.lower_cycle(node, ctx)
        case tree.Label():
            control.lower_label(node, ctx)
        case tree.Entry():
            control.lower_entry(node, ctx)
        case tree.Goto():
            control.lower_goto(node, ctx)
        case tree.Return():
            control.lower_return(node, ctx)
        case tree.Stop():
            control.lower_stop(node, ctx)
        case tree.Pause():
            control.lower_pause(node, ctx)
        case tree.Associate():
            selection.lower_associate(node, ctx)
        case tree.SelectCase():
            selection.lower_select_case(node, ctx)
        case tree.SelectType():
            selection.lower_select_type(node, ctx)
        case tree.SelectRank():
            selection.lower_select_rank(node, ctx)
        case tree.DoConcurrent() if type(node) is tree.DoConcurrent:
            concurrent.lower_concurrent(node, ctx)
        case tree.Forall():
            masked.lower_forall(node, ctx)
        case tree.Where():
            masked.lower_where(node, ctx)
        case io_nodes.InputOutput():
            io.lower_input_output(node, ctx)
        case directive_nodes.ScheduledConcurrent():
            concurrent.lower_scheduled(node, ctx)
        case directive_nodes.Atomic():
            atomics.lower_atomic(node, ctx)
        case directive_nodes.Directive() if type(node) is directive_nodes.Directive:
            directives.lower_directive(node, ctx)
        case offload_nodes.Control():
            devices.lower_control(node, ctx)
        case offload_nodes.Resident():
            declared.lower_resident(node, ctx)
        case offload_nodes.Compute():
            compute.lower_compute(node, ctx)
        case offload_nodes.ForwardedAssign():
            results.lower_forwarded(node, ctx)
        case offload_nodes.Data():
            data.lower_data(node, ctx)
        case offload_nodes.Loop():
            device_loops.lower_loop(node, ctx)
        case offload_nodes.ArrayReduction():
            device_loops.lower_array_reduction(node, ctx)
        case cuda_nodes.Launch():
            cuda.lower_launch(node, ctx)
        case cuda_nodes.Transfer():
            cuda.lower_transfer(node, ctx)
        case cuda_nodes.Await():
            ctx.b.runtime("pyf_cuda_wait", ctx.b.where())
        case _:
            raise _unsupported(node)


def _call_statement(node: tree.CallStmt, ctx: Context) -> None:
    if isinstance(node.call, tree.IntrinsicCall):
        intrinsics.lower_intrinsic(node.call, ctx)
    else:
        calls.lower_call_statement(node, ctx)


def _unsupported(node: tree.Node) -> CompileError:
    return CompileError(node.loc, f"{type(node).__name__} is not supported here")


def in_memory(ctx: Context, value: Lowered, type: tree.Type) -> Entity:
    """The value where it is, or else in a temporary."""
    return arrays.in_memory(ctx, value, type)


def nonlocal_storage(ctx: Context, variable: tree.Variable) -> Storage:
    """Of a named constant, a static variable or a variable of the host."""
    return variables.nonlocal_storage(ctx, variable)


def pointer_result(ctx: Context, call: tree.Call) -> Mutable:
    """Call a function that returns a pointer, and give the pointer rather than its target."""
    result = calls.lower_call_result(call, ctx)
    assert isinstance(result, Mutable)
    return result


def call(
    ctx: Context, procedure: tree.Procedure, objects: Sequence[Entity], address: Value | None = None
) -> None:
    """Call a final subroutine or a defined assignment."""
    calls.call_with(ctx, procedure, objects, address)


def allocated_on_host(ctx: Context, mutable: Mutable) -> None:
    """An allocatable that is declared for the device gets its copy there."""
    declared.after_allocate(ctx, mutable)


def deallocating_on_host(ctx: Context, mutable: Mutable) -> None:
    """An allocatable that is declared for the device loses its copy there."""
    declared.before_deallocate(ctx, mutable)


def describe_rebound(ctx: Context, former: Mapping[tree.Variable, Storage | None]) -> None:
    """Tell the debugger that variables now stand for other storage."""
    debug_info.describe_rebound(ctx, former)


def masked_assignment(
    node: tree.Stmt, ctx: Context, space: Any, assign: Callable[[], None]
) -> None:
    """Calls `assign`, which lowers an assignment of WHERE or FORALL over its `Space`."""
    if type(node) is not tree.Assign and isinstance(node, offload_nodes.ForwardedAssign):
        results.lower_masked(node, ctx, space, assign)
    else:
        assign()
