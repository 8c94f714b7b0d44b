"""Subprograms and the main program."""

from collections.abc import Callable
from contextlib import ExitStack

from ftn.ir.aliasing import POINTERS, TARGETS
from ftn.ir.builder import as_value
from ftn.ir.core import Address, Region, Value
from ftn.ir.dialects import fir, func
from ftn.ir.types import I32, I64, PTR, Type
from ftn.lower import checks
from ftn.lower.context import Context, Frame, ModuleContext, Places
from ftn.lower.entities import memory_type
from ftn.lower.procedures import (
    by_value,
    conventions,
    gfortran,
    hosts,
    kernels,
    signatures,
    variables,
)
from ftn.lower.procedures.conventions import Passing, Returning
from ftn.lower.procedures.dummies import Incoming
from ftn.lower.procedures.entries import reached_statements
from ftn.semantics import tree
from ftn.semantics.offload import routines
from ftn.semantics.tree import Procedure, Variable
from ftn.targets import architecture

# Results of ENTRY points share storage, and none of them is larger than a complex(16).
_RESULT_SLOT_SIZE = 32
_IEEE_STATE_SIZE = 64
_FPE_TRAPS = {"invalid": 1, "denormal": 2, "zero": 4, "overflow": 8, "underflow": 16, "inexact": 32}


def define(procedure: Procedure, module: ModuleContext) -> None:
    """Each ENTRY point gets a copy of what it can reach, so that none costs the others anything."""
    places: Places = {}
    for internal in procedure.internals:
        with module.diagnostics.recovering():
            _define_function(internal, internal, internal.body or [], module, places)
    for entry, statements in reached_statements(procedure).items():
        _define_function(entry, procedure, statements, module, places)
    if procedure.is_main:
        _define_main(procedure, Context(module))


def define_generated(
    procedure: Procedure, module: ModuleContext, body: Callable[[Context], None]
) -> None:
    """One that has no statements: `body` emits what it does."""
    _define_function(procedure, procedure, [], module, {}, body)


def _define_main(program: Procedure, ctx: Context) -> None:
    b, options, body = ctx.b, ctx.options, Region([I32, PTR])
    b.loc = program.loc
    b.symbol(func.Function, "main", body, result_type=I32, linkage="public")
    if options.debug_info and program.inner and program.inner.name:  # for backtraces
        name = program.name.encode("latin-1") + b"\0"
        b.symbol(fir.Global, "pyf_program_name", size=len(name), init=[name], constant=True)
    with b.inside(body) as (count, arguments):
        b.runtime("pyf_start", count, arguments)
        if options.coarrays == "lib":
            b.runtime("pyf_start_images")
        if options.convert is not None:
            b.runtime("pyf_io_set_default_convert", b.string(options.convert.encode()))
        if options.record_marker != 4 or options.max_subrecord:
            b.runtime("pyf_io_set_record_layout", options.record_marker, options.max_subrecord or 0)
        if not options.signed_zeros:
            b.runtime("pyf_io_drop_sign_of_zero")
        if options.fpe_traps:
            b.runtime("pyf_enable_traps", sum(_FPE_TRAPS[name] for name in options.fpe_traps))
        if options.fpe_summary is not None:
            b.runtime("pyf_choose_summary", sum(_FPE_TRAPS[name] for name in options.fpe_summary))
        b.call(program.link_name, None)
        b.op(func.Return, (as_value(0, I32),))


class _Function:
    """The func.func being defined, whose parameters are added in order."""

    def __init__(self, op: func.Function) -> None:
        self.op = op

    def parameter(self, type: Type, readable: int | None = None) -> Value:
        """`readable` bytes may be loaded through it early, out of a condition or a loop."""
        if readable:
            self.op.dereferenceable = {**self.op.dereferenceable, len(self.op.body.args): readable}
        self.op.body.args.append(Value(type))
        return self.op.body.args[-1]

    def in_registers(self) -> list[Type]:
        in_memory = self.op.by_value
        return [arg.type for i, arg in enumerate(self.op.body.args) if i not in in_memory]


def _define_function(
    entry: Procedure,
    subprogram: Procedure,
    statements: list[tree.Stmt],
    module: ModuleContext,
    places: Places,
    generate: Callable[[Context], None] | None = None,
) -> None:
    assert subprogram.inner is not None
    ctx, b, body = Context(module, entry), module.b, Region()
    b.loc = entry.loc
    linkage = "internal" if entry.host else "linkonce" if entry.generated else "public"
    attrs = {"source_name": entry.name, "linkage": linkage, "chain": hosts.has_chain(entry)}
    attrs["device"] = subprogram.marks.get("device")
    attrs["simd"] = entry.marks.get("simd")
    if inlining := entry.marks.get("inlining"):
        attrs["inline"] = inlining == "often" or inlining
    if subprogram.execution in ("device", "both"):
        attrs["device"] = "cuda"
    if module.unit.has_device_code and not attrs["device"]:
        attrs["device"] = "implicit" if routines.may_run_in_kernels(subprogram) else None
    op = b.symbol(func.Function, entry.link_name, body, **attrs)
    function = _Function(op)
    gfortran.note_convention(ctx, entry)
    is_host = bool(subprogram.internals) and not subprogram.is_main
    with b.inside(body):
        if is_host or hosts.has_chain(entry):
            ctx.frame = Frame(places, b.alloca(0) if is_host else function.parameter(PTR))
        result = _receive_result(ctx, function, entry)
        incoming = _receive_arguments(ctx, function, entry)
        if result is not None:
            points = subprogram, *subprogram.entries
            incoming |= {point.result: result for point in points if point.result}
        if module.coverage:
            module.coverage.count(entry, entry)
        if "calls" in ctx.options.checks:
            signatures.check_on_entry(ctx, entry)
        with ExitStack() as around:
            if tree.is_kernel(entry):
                incoming = around.enter_context(kernels.launching(ctx, entry, incoming))
            around.enter_context(ctx.temporaries(statements))
            if _controls_ieee_state(subprogram):
                saved = b.alloca(_IEEE_STATE_SIZE)
                b.runtime("pyf_ieee_enter", saved)
                ctx.defer(lambda: b.runtime("pyf_ieee_leave", saved))
            may_recurse = (
                subprogram.recursive or bool(subprogram.execution) or ctx.options.all_recursive
            )
            if "recursion" in ctx.options.checks and not may_recurse:
                _forbid_recursion(ctx, subprogram)
            variables.instantiate(ctx, subprogram.inner, incoming)
            after_prologue = len(body.ops)
            if entry is not subprogram:
                b.branch(ctx.label(entry))
            ctx.lower_block(statements)
            if generate is not None:
                generate(ctx)
            b.label(ctx.return_target.label)
            if "undefined" in ctx.options.checks and entry.result is not None:
                _check_result(ctx, entry.result)
        if is_host:
            _complete_frame(ctx, body, after_prologue)
        _return(ctx, function, entry, result)
    if ctx.frame is not None:
        body.ops[:0] = ctx.frame.entry.ops


def _check_result(ctx: Context, result: Variable) -> None:
    if tree.is_plain_scalar(result):
        ctx.b.loc = result.loc
        ctx.scalar(tree.reference(result, result.loc))


def _controls_ieee_state(procedure: Procedure) -> bool:
    """Only what reads or sets the flags and modes can tell whether they were saved around it."""
    scope, uses_modules = procedure.inner, False
    while scope is not None:
        uses_modules |= bool(scope.uses)
        scope = scope.parent
    return (
        uses_modules
        and not procedure.is_main
        and any(
            isinstance(node, tree.IntrinsicCall) and node.name.startswith(("ieee_get", "ieee_set"))
            for node in tree.walk(procedure.body or ())
        )
    )


def _forbid_recursion(ctx: Context, procedure: Procedure) -> None:
    b, name = ctx.b, f"{procedure.link_name}.active"
    if ctx.module.first_use(name):
        b.symbol(fir.Global, name, size=4, align=4, linkage="internal", thread_local=True)
    message = f"'{procedure.name}' is called recursively, but is not RECURSIVE"
    checks.fail_if(ctx, b.compare("/=", b.load(I32, Address(name)), 0), message)
    b.store(as_value(1, I32), Address(name))
    ctx.defer(lambda: b.store(as_value(0, I32), Address(name)))


def _complete_frame(ctx: Context, body: Region, position: int) -> None:
    """Size and fill a host's frame, once its body has shown which closures are needed."""
    assert ctx.frame is not None and isinstance(ctx.frame.address.op, fir.Alloca)
    ctx.frame.address.op.size = hosts.PLACE_SIZE * max(len(ctx.frame.places), 1)
    filling = Region()
    with ctx.inside(filling):
        hosts.fill(ctx)
    body.ops[position:position] = filling.ops
    hosts.free_closures(ctx)


def _returns_in_registers(procedure: Procedure) -> Type | None:
    returning = conventions.returning(procedure)
    if procedure.result is not None and returning is Returning.VALUE:
        return memory_type(procedure.result.type)
    if procedure.result is not None and returning is Returning.STRUCTURE:
        assert procedure.result.type.derived is not None
        return by_value.result_type(procedure.result.type.derived)
    return None


def _receive_result(ctx: Context, function: _Function, procedure: Procedure) -> Incoming | None:
    returning = conventions.returning(procedure)
    if returning is Returning.NOTHING:
        if procedure.alternate_returns:
            ctx.alternate_return = ctx.b.slot(as_value(0, I32))
        return None
    if _returns_in_registers(procedure) is not None:
        size = by_value.ROOM if returning is Returning.STRUCTURE else _RESULT_SLOT_SIZE
        return Incoming(ctx.b.alloca(size, 16))
    if by_value.uses_result_register(procedure):
        function.op.result_address = True
    address = function.parameter(PTR)
    has_length = returning is Returning.TEXT or conventions.has_varying_length(procedure)
    length = function.parameter(I64) if has_length else None
    return Incoming(address, length, is_descriptor=returning is Returning.MUTABLE)


def _receive_arguments(
    ctx: Context, function: _Function, procedure: Procedure
) -> dict[Variable, Incoming]:
    incoming, positions = {}, {}
    for dummy in procedure.dummies:
        positions[dummy] = len(function.op.body.args)
        passing = conventions.passing(dummy, procedure)
        if passing is Passing.STRUCTURE:
            address = _receive_structure(ctx, function, dummy.type)
        else:
            type = conventions.parameter_type(dummy, procedure)
            address = function.parameter(type, _readable_size(dummy, passing))
        if passing is Passing.VALUE:
            address = ctx.b.slot(address)
        incoming[dummy] = Incoming(address, is_descriptor=passing is Passing.DESCRIPTOR)
    for dummy in procedure.dummies:
        if conventions.has_hidden_length(dummy, procedure):
            incoming[dummy] = incoming[dummy]._replace(length=function.parameter(I64))
    if ctx.options.opt_level >= 2:
        _describe_for_inlining(function.op, procedure, positions)
    return incoming


def _describe_for_inlining(
    op: func.Function, procedure: Procedure, positions: dict[Variable, int]
) -> None:
    if positions:
        op.dummies = {dummy.name: position for dummy, position in positions.items()}
    given = positions | ({procedure.result: -1} if procedure.result else {})
    targets = {
        n: POINTERS if v.pointer else TARGETS for v, n in given.items() if v.pointer or v.target
    }
    if targets:
        op.target_classes = targets


def _readable_size(dummy: Variable, passing: Passing) -> int | None:
    if dummy.optional or dummy.volatile or passing is Passing.VALUE:
        return None
    # LLVM would conclude that it is not null, and code that takes its address may test for that.
    has_cray_pointers = dummy.scope and any(v.cray_pointer for v in dummy.scope.variables)
    if passing is Passing.ADDRESS and (dummy.target or has_cray_pointers):
        return None
    if passing is Passing.DESCRIPTOR or tree.has_form(dummy, tree.ArrayForm.ASSUMED_RANK):
        return tree.descriptor_size(dummy.rank if tree.is_described(dummy) else 0, False)
    is_data = dummy.type.is_trivial or dummy.type.derived is not None
    is_sized = passing is Passing.MUTABLE or (is_data and dummy.array is None)
    return tree.storage_size(dummy) if is_sized else None


def _receive_structure(ctx: Context, function: _Function, type: tree.Type) -> Value:
    b, derived = ctx.b, type.derived
    assert derived is not None
    words = by_value.argument_words(derived, function.in_registers())
    if words is None and architecture().passes_structures_by_address:
        return function.parameter(PTR)
    if words is None:
        op, layout = function.op, [derived.size, max(derived.alignment, 8)]
        op.by_value = {**op.by_value, len(op.body.args): layout}
        return function.parameter(PTR)
    address = b.alloca(by_value.ROOM, 16)
    for position, word in enumerate(words):
        b.store(function.parameter(word), b.offset(address, 8 * position))
    return address


def _return(
    ctx: Context, function: _Function, procedure: Procedure, result: Incoming | None
) -> None:
    b, type = ctx.b, _returns_in_registers(procedure)
    values: list[Value] = []
    if ctx.alternate_return is not None:
        values = [b.load(I32, ctx.alternate_return)]
    elif result is not None and type is not None:
        values = [b.load(type, result.address)]
    elif result is not None and conventions.returning(procedure) is Returning.STRUCTURE:
        values = [] if function.op.result_address else [result.address]
    b.op(func.Return, values)
    if values:
        function.op.result_type = values[0].type
