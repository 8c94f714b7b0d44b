"""Starting kernels: a call with chevrons, and `!$cuf kernel do`."""

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.compatibility import describe
from ftn.semantics.context import Context
from ftn.semantics.cuda.nodes import Launch
from ftn.semantics.declarations.cuda import require_cuda
from ftn.semantics.directives.nodes import Clause
from ftn.semantics.expressions.operands import analyze_scalar, analyze_value
from ftn.semantics.expressions.procedures.residence import in_device_code
from ftn.semantics.expressions.references import analyze_subroutine_call
from ftn.semantics.offload.nodes import Compute
from ftn.semantics.offload.openacc import constructs
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

_CHEVRONS = ("grid", "block", "bytes", "stream")


def _by_name(values: list[syntax.Expr], loc: Location) -> dict[str, syntax.Expr]:
    named: dict[str, syntax.Expr] = {}
    for name, value in zip(_CHEVRONS, values, strict=False):
        if isinstance(value, syntax.Keyword):
            name, value = value.name if value.name == "stream" else "", value.value
        named[name] = value
    if len(named) < len(values) or "" in named or not {"grid", "block"} <= named.keys():
        raise CompileError(loc, "expected <<<grid, block>>> or <<<grid, block, bytes, stream>>>")
    return named


def _size(node: syntax.Expr, ctx: Context) -> tree.Expr:
    value = analyze_value(node, ctx)
    is_dim3 = value.type.derived is not None and value.type.derived.name == "dim3"
    if value.shape or not (is_dim3 or value.type.category is tree.Category.INTEGER):
        message = f"a grid or a block must be an integer or a dim3, not {describe(value)}"
        raise CompileError(value.loc, message)
    return value


def _integer(node: syntax.Expr | None, what: str, ctx: Context) -> tree.Expr | None:
    return analyze_scalar(node, ctx, tree.Category.INTEGER, what) if node else None


def _require_host(what: str, loc: Location, ctx: Context) -> None:
    require_cuda(what, loc, ctx)
    if in_device_code(ctx):
        raise CompileError(loc, "starting a kernel from device code is not supported")


def analyze_launch(node: syntax.Launch, ctx: Context) -> Launch:
    _require_host("'<<<'", node.loc, ctx)
    given = _by_name(node.chevrons, node.chevrons[0].loc)
    call = analyze_subroutine_call(node.callee, node.args, ctx)
    procedure = call.procedure if isinstance(call, tree.Call) else None
    if procedure is None or (procedure.explicit and not tree.is_kernel(procedure)):
        raise CompileError(call.loc, "only a subroutine with attributes(global) takes chevrons")
    launch = Launch(node.loc, call, block=_size(given["block"], ctx))
    if not (isinstance(given["grid"], syntax.Star) and procedure.execution == "grid_global"):
        launch.grid = _size(given["grid"], ctx)
    launch.dynamic_bytes = _integer(given.get("bytes"), "a number of bytes", ctx)
    launch.stream = _integer(given.get("stream"), "a stream", ctx)
    return launch


def _is_one(size: syntax.Expr, ctx: Context) -> bool:
    if isinstance(size, syntax.ArrayConstructor):
        return all([_is_one(each, ctx) for each in size.items])  # noqa: C419, each is checked
    return not isinstance(size, syntax.Star) and tree.constant_int(_size(size, ctx)) == 1


def analyze_kernel_do(node: syntax.Directive, ctx: Context) -> list[tree.Stmt]:
    """It is a `parallel loop` on a stream. The program cannot tell the size of its grid, so that
    is ours to choose, unless it asks for one thread and so for the iterations in order."""
    _require_host("'!$cuf'", node.loc, ctx)
    clauses = [each for each in node.clauses if each.name != "chevrons"]
    stream = None
    for chevrons in (each for each in node.clauses if each.name == "chevrons"):
        given = _by_name(chevrons.arguments, chevrons.loc)
        stream = _integer(given.get("stream"), "a stream", ctx)
        if _is_one(given["grid"], ctx) & _is_one(given["block"], ctx):
            clauses.append(syntax.Clause(chevrons.loc, "seq"))
    loop = syntax.Directive(node.loc, "acc", ("parallel", "loop"), None, clauses, node.body)
    (kernel,) = constructs.analyze_acc(loop, ctx)
    assert isinstance(kernel, Compute)
    kernel.clauses.append(Clause(node.loc, "stream", [stream] if stream else []))
    return [kernel]
