"""Which function analyzes each kind of syntax. The layers below reach this as `ctx.dispatch`.

The commonest cases come first.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ftn.parser import tree as syntax
from ftn.semantics import evaluate, tree
from ftn.semantics.context import Context
from ftn.semantics.cuda import launches
from ftn.semantics.declarations import type_specs
from ftn.semantics.declarations.derived import instances
from ftn.semantics.directives import declarative as omp_declarative
from ftn.semantics.directives import regions, requirements, variants
from ftn.semantics.directives.executable import constructs as omp_constructs
from ftn.semantics.directives.sharing import teams
from ftn.semantics.expressions import (
    coindexing,
    conditionals,
    constructors,
    literals,
    operators,
    references,
)
from ftn.semantics.expressions.procedures import calls
from ftn.semantics.intrinsics import calls as intrinsic_calls
from ftn.semantics.intrinsics import catalog
from ftn.semantics.io import statements as io
from ftn.semantics.offload import declarations as device_declarations
from ftn.semantics.offload import mappers, target
from ftn.semantics.offload.openacc import constructs as acc_constructs
from ftn.semantics.statements import allocation, assignment, association, control, images, loops
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

if TYPE_CHECKING:
    from ftn.parser.directives.splitting import Leaf

_NOT_EXPRESSIONS = {
    syntax.Triplet: "a range with ':'",
    syntax.Keyword: "a keyword argument",
    syntax.AlternateReturn: "an alternate return",
    syntax.Star: "'*'",
    syntax.ImpliedDo: "an implied DO",
    syntax.Multiple: "a subscript with '@'",
    syntax.Nil: ".NIL., which stands for an absent argument,",
}
_ATTACHING = ("pyf_acc_attach", "pyf_acc_detach")


def expression(node: syntax.Expr, ctx: Context) -> tree.Expr:
    match node:
        case syntax.Name():
            return references.analyze_name(node, ctx)
        case syntax.Apply():
            return references.analyze_apply(node, ctx)
        case syntax.Binary():
            return operators.analyze_binary(node, ctx)
        case syntax.IntegerLiteral():
            return literals.integer_literal(node, ctx)
        case syntax.RealLiteral():
            return literals.real_literal(node, ctx)
        case syntax.Component():
            return references.analyze_component(node, ctx)
        case syntax.Paren():
            return operators.analyze_parentheses(node, ctx)
        case syntax.Unary():
            return operators.analyze_unary(node, ctx)
        case syntax.StringLiteral():
            return literals.string_literal(node, ctx)
        case syntax.ArrayConstructor():
            return constructors.analyze_array_constructor(node, ctx)
        case syntax.ComplexLiteral():
            return literals.complex_literal(node, ctx)
        case syntax.LogicalLiteral():
            return literals.logical_literal(node, ctx)
        case syntax.HollerithLiteral():
            return literals.hollerith_literal(node, ctx)
        case syntax.BozLiteral():
            return literals.boz_literal(node, ctx)
        case syntax.Coindex():
            return coindexing.analyze_coindex(node, ctx)
        case syntax.PassBy():
            return calls.analyze_pass_by(node, ctx)
        case syntax.UnsignedLiteral():
            return literals.unsigned_literal(node, ctx)
        case syntax.Conditional():
            return conditionals.analyze_conditional(node, ctx)
    raise CompileError(node.loc, f"{_NOT_EXPRESSIONS.get(type(node), 'this')} is not allowed here")


def statement(node: syntax.Stmt, ctx: Context) -> tree.Stmt | list[tree.Stmt]:
    match node:
        case syntax.Assignment():
            return assignment.analyze_assignment(node, ctx)
        case syntax.If():
            return control.analyze_if(node, ctx)
        case syntax.Launch():
            return launches.analyze_launch(node, ctx)
        case syntax.Call():
            return _call(node, ctx)
        case syntax.Do():
            return loops.analyze_do(node, ctx)
        case syntax.Continue() | syntax.Format():
            return []
        case syntax.InputOutput():
            return io.analyze_io(node, ctx)
        case syntax.Directive():
            return _directive(node, ctx)
        case syntax.Allocate():
            return allocation.analyze_allocate(node, ctx)
        case syntax.Deallocate():
            return allocation.analyze_deallocate(node, ctx)
        case syntax.PointerAssignment():
            return assignment.analyze_pointer_assignment(node, ctx)
        case syntax.Nullify():
            return assignment.analyze_nullify(node, ctx)
        case syntax.Where():
            return assignment.analyze_where(node, ctx)
        case syntax.Block():
            return association.analyze_block_construct(node, ctx)
        case syntax.Associate():
            return association.analyze_associate(node, ctx)
        case syntax.SelectType():
            return association.analyze_select_type(node, ctx)
        case syntax.SelectRank():
            return association.analyze_select_rank(node, ctx)
        case syntax.SelectCase():
            return control.analyze_select_case(node, ctx)
        case syntax.Goto():
            return control.analyze_goto(node, ctx)
        case syntax.ComputedGoto():
            return control.analyze_computed_goto(node, ctx)
        case syntax.AssignLabel():
            return control.analyze_assign_label(node, ctx)
        case syntax.AssignedGoto():
            return control.analyze_assigned_goto(node, ctx)
        case syntax.ArithmeticIf():
            return control.analyze_arithmetic_if(node, ctx)
        case syntax.Entry():
            return control.analyze_entry(node, ctx)
        case syntax.Return():
            return control.analyze_return(node, ctx)
        case syntax.Stop():
            return control.analyze_stop(node, ctx)
        case syntax.DoWhile():
            return loops.analyze_do_while(node, ctx)
        case syntax.Forall():
            return loops.analyze_forall(node, ctx)
        case syntax.DoConcurrent():
            return loops.analyze_do_concurrent(node, ctx)
        case syntax.Exit():
            return loops.analyze_exit(node, ctx)
        case syntax.Cycle():
            return loops.analyze_cycle(node, ctx)
        case syntax.ImageControl():
            return images.analyze_image_control(node, ctx)
        case syntax.Critical():
            return images.analyze_critical(node, ctx)
        case syntax.ChangeTeam():
            return images.analyze_change_team(node, ctx)
    raise CompileError(node.loc, "this statement cannot follow an executable statement")


def _call(node: syntax.Call, ctx: Context) -> tree.Stmt:
    """OpenACC's routines that attach and detach a pointer are analyzed as its directives are."""
    result = control.analyze_call(node, ctx)
    call = result.call if isinstance(result, tree.CallStmt) else None
    if isinstance(call, tree.Call) and call.procedure.link_name.startswith(_ATTACHING):
        return acc_constructs.attachment(call)
    return result


def _directive(node: syntax.Directive, ctx: Context) -> list[tree.Stmt]:
    if node.language == "cuf":
        statements = launches.analyze_kernel_do(node, ctx)
    elif node.language == "acc" and node.name != "atomic":
        statements = acc_constructs.analyze_acc(node, ctx)
    else:
        statements = omp_constructs.analyze(node, ctx)
    if not regions.enclosing(ctx):
        teams.settle(statements, ctx)
    return statements


def leaf(leaf: "Leaf", ctx: Context) -> list[tree.Stmt]:
    """One leaf of an OpenMP directive, with the leaves and the block inside it."""
    omp_constructs.check_nesting(leaf, ctx)
    if leaf.name.startswith("target") or leaf.name == "interop":
        return target.analyze_target(leaf, ctx)
    return omp_constructs.analyze_leaf(leaf, ctx)


def declarative(node: syntax.Directive, ctx: Context) -> None:
    """A directive in a specification part."""
    match node.name:
        case "declare":
            device_declarations.analyze_declare(node, ctx)
        case "routine":
            device_declarations.analyze_routine(node, ctx)
        case "declare target":
            device_declarations.analyze_declare_target(node, ctx)
        case "declare mapper":
            mappers.analyze_declare_mapper(node, ctx)
        case _:
            omp_declarative.analyze(node, ctx)


def type_spec(node: syntax.TypeSpec, ctx: Context) -> tree.Type:
    """A type inside an expression, as in `[real :: 1, 2]`."""
    return type_specs.analyze_type_spec(node, ctx)


def instance(
    origin: tree.DerivedType, node: syntax.TypeSpec, indirect: bool, ctx: Context
) -> tree.Type:
    """A parameterized type, whose components are declarations in their turn."""
    return instances.instantiate(origin, node, indirect, ctx)


def fold(expr: tree.Expr) -> tree.Expr:
    """For the rows of intrinsics, on which `evaluate` itself rests."""
    return evaluate.fold(expr)


def intrinsic(name: str, arguments: Sequence[tree.Expr], loc: Location, ctx: Context) -> tree.Expr:
    """A reference to an intrinsic function that the compiler writes itself."""
    return intrinsic_calls.analyze_intrinsic(name, [(None, each) for each in arguments], loc, ctx)


def intrinsic_functions() -> list[str]:
    """The names to suggest for a misspelt function."""
    return [name for name in catalog.ROWS if catalog.is_intrinsic(name, subroutine=False)]


def variant(
    base: tree.Procedure, loc: Location, ctx: Context
) -> tuple[tree.Procedure, tree.Expr | None]:
    """What a call of a procedure with `declare variant` calls here."""
    return variants.resolve(base, loc, ctx)


def check_atomic_order(loc: Location, ctx: Context) -> None:
    """Refuse a USE that brings a second `atomic_default_mem_order` into view."""
    requirements.required_order(loc, ctx)
