"""launch-on-gpu: each device.launch gains a kernel, and a call that starts it on a GPU.

    !$acc parallel loop            if (the device is a GPU) then
    do i = 1, n                      call launch(kernel, n threads, a, n)
      a(i) = 0              =>     else
    end do                           (the same device.launch, for the cores)
                                   end if

                                   kernel:  i = 1 + (the thread's number)
                                            if (i <= n) a(i) = 0

The device's code goes into a module within the module. What cannot run there is an error (see
`restrictions`). `planning` decides a kernel's shape, and `threads` writes what one thread runs.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from ftn.ir.builder import TRUE, Builder
from ftn.ir.core import (
    NULL,
    Address,
    Label,
    Op,
    Region,
    Value,
    clone,
    clone_region,
    constant_of,
    free_values,
    substitute,
)
from ftn.ir.dialects import arith, device, fir, func, simt
from ftn.ir.dialects.device import runtime_constants
from ftn.ir.dialects.func import functions_of
from ftn.ir.sweep import Rules, Sweep
from ftn.ir.types import I32, I64, I128, PTR, Type
from ftn.passes.gpu import (
    accesses,
    addresses,
    copies,
    functions,
    hardware,
    indirection,
    requests,
    restrictions,
)
from ftn.passes.gpu.library import kernel_flags
from ftn.passes.gpu.planning import (
    costs,
    distribution,
    extents,
    gangs,
    grids,
    shapes,
    splitting,
    spmd,
    storage,
    versions,
)
from ftn.passes.gpu.planning.grids import Grid
from ftn.passes.gpu.planning.host_values import HostValues
from ftn.passes.gpu.planning.remarks import describe
from ftn.passes.gpu.planning.shapes import Mode, Shape
from ftn.passes.gpu.program import Program
from ftn.passes.gpu.threads.expansion import Expansion
from ftn.passes.gpu.threads.gathering import gathering
from ftn.passes.gpu.threads.groups import ONE32, Group, Kind
from ftn.passes.gpu.threads.place import Place
from ftn.passes.gpu.variables import Variables
from ftn.passes.scalar.cse import simplify
from ftn.passes.threads.outlining import sink_pure_operations
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

IMAGE = Address("pyf_program_image")
_WORD = 8
_KERNEL_RECORD = 40  # the size of a pyf_kernel


def launch_on_gpu(module: func.Module, options: Options, diagnostics: Diagnostics) -> None:
    if module.requires & runtime_constants()["reverse_offload"]:
        _register(Builder(module), None, {})  # no GPU can meet that
    else:
        _add_device_code(module, diagnostics)
    Sweep(module, {device.Hint: lambda op, sweep: None}).run()


def _add_device_code(module: func.Module, diagnostics: Diagnostics) -> None:
    for function in functions_of(module):
        extents.share_extents(function.body)
    program = Program(module)

    def replace_launches(b: Builder, region: Region, procedure: str) -> None:
        rules: Rules = {
            device.Launch: lambda op, sweep: _launch(sweep.b, op, program, procedure, diagnostics)
        }
        parts = Sweep(module, rules)
        parts.b = b
        parts.emit(region.ops)

    def launch(op: device.Launch, sweep: Sweep) -> None:
        b = sweep.b
        on_gpu, elsewhere = b.if_else(b.runtime("pyf_is_gpu", op.device))
        with b.inside(on_gpu):
            is_rewritten = indirection.is_needed(op.body) or requests.is_needed(op.body)
            may_split = gangs.is_confined(op) and not is_rewritten
            host_code = splitting.split(b, op, program) if may_split else None
            if is_rewritten:
                host_code = Region((), clone([op], {}))
                indirection.rewrite(b, host_code.ops[0].body)
                requests.rename(host_code.ops[0].body)
            assert isinstance(sweep.function, func.Symbol)
            replace_launches(b, host_code or Region((), [op]), sweep.function.sym_name)
        elsewhere.ops.append(op)

    Sweep(module, {device.Launch: launch}).run()
    functions.add_functions(program)
    variables = Variables(program)
    for function in functions_of(program.device):
        simplify(function.body, program.b)
        variables.bind(function)
    restrictions.check(program, diagnostics)
    restrictions.refuse_on_sim(module, program)
    variables.name_symbols()
    has_code = bool(program.device.body.ops or program.device.types or program.device.targets)
    _register(Builder(module), program.device if has_code else None, variables.words)
    if has_code:
        module.body.ops.append(program.device)


def _register(b: Builder, code: func.Module | None, words: dict[str, str]) -> None:
    """A file that only moves data has no code, but it still wants the GPU."""
    body, b.loc = Region(), b.module.loc
    b.symbol(func.Function, "gpu.register", body, linkage="internal", constructor=True)
    with b.inside(body):
        source = b.string(os.fsencode(b.module.source))
        has_kernels = code is not None and any(each.convention for each in functions_of(code))
        bitcode = NULL if code is None else Address("gpu.code")
        b.runtime("pyf_gpu_register", IMAGE, bitcode, source if has_kernels else NULL)
        for name, word in words.items():
            b.runtime("pyf_gpu_variable", IMAGE, b.string(word.encode()), Address(name))
        for name, word in code.words.items() if code else ():
            b.runtime("pyf_gpu_symbol", IMAGE, b.string(word.encode()), Address(name))
        b.op(func.Return)


def _threads(b: Builder, shape: Shape, shift: Value, grid: Grid) -> tuple[Place, Group]:
    """Where a kernel starts, and the threads of its block."""
    thread, threads = hardware.register(b, "tid"), hardware.register(b, "ntid")
    block = Group(thread, threads, Kind.WHOLE_WARPS if "whole_warps" in grid.flags else Kind.ANY)
    if shape.mode is Mode.FLAT:
        return Place(is_packed=TRUE), block
    if shape.mode is Mode.BLOCK:
        return Place(limit=threads, spare=block), block
    if shape.mode is Mode.PACKED:
        shift = b.and_(shift, 15)  # tells LLVM that the size is positive
        size = b.binary(arith.ShLI, ONE32, shift)
        gang = Group(b.and_(thread, b.sub(size, 1)), size, Kind.POWER_OF_TWO, grid.is_convergent)
        return Place(limit=size, is_packed=TRUE, shift=shift, spare=gang), block
    return Place(), block


def _expand(shape: Shape, grid: Grid, program: Program, scratch: storage.Scratch) -> None:
    """The kernel's first arguments are the runtime's: scratch memory, and a gang's `shift`."""
    b, body = program.b, shape.body
    is_spmd = shape.mode in (Mode.PACKED, Mode.BLOCK)
    reached = spmd.shared_storage(body, program.may_fork) if is_spmd else None
    own = storage.relocate(b, body, reached, scratch)
    sink_pure_operations(body)
    if is_spmd:
        spmd.guard(b, body, program.may_fork, has_shared=bool(reached) or not shape.is_free)
    ops, body.ops = body.ops, []
    with b.inside(body):
        place, block = _threads(b, shape, body.args[1], grid)
        expansion = Expansion(program, place, block, own)
        if grid.boxes is not None:
            expansion.numbered[grid.boxes.loop] = grid.boxes
        with gathering(b, shape.gathered, block, Region((), ops)):
            expansion.emit(ops)
        b.op(func.Return)


def _words(b: Builder, value: Value) -> list[Value]:
    """As parameters of a kernel, each of 4 or 8 bytes."""
    if value.type.members:
        return [word for member in b.members(value) for word in _words(b, member)]
    if value.type is I128:
        return [b.convert(half, I64) for half in (value, b.binary(arith.ShRUI, value, 64))]
    return [b.convert(value, I32) if value.type.bits < 32 else value]


def _from_words(b: Builder, type: Type, words: list[Value]) -> Value:
    if type.members:
        return b.value(fir.Aggregate, type, *(_from_words(b, t, words) for t in type.members))
    if type is I128:
        low, high = (b.convert(words.pop(0), I128, unsigned=True) for _ in range(2))
        return b.or_(low, b.binary(arith.ShLI, high, 64))
    return b.convert(words.pop(0), type)


def _pass_arguments(host: Builder, b: Builder, body: Region) -> tuple[Value, int]:
    """Gives the host's array of words, with room for the runtime's own, and its length."""
    given, prologue, received = len(body.args), Region(), {}
    words: list[Value] = []
    with b.inside(prologue):
        for value in free_values(body):
            own = _words(host, value)
            parameters = Region(word.type for word in own).args
            words += own
            body.args += parameters
            received[value] = _from_words(b, value.type, parameters)
    substitute(body.ops, received)
    body.ops[:0] = prologue.ops
    array = host.alloca(_WORD * len(body.args), 16)
    for position, word in enumerate(words, given):
        host.store(word, host.offset(array, _WORD * position))
    return array, len(body.args)


def _launch(
    host: Builder, op: device.Launch, program: Program, procedure: str, diagnostics: Diagnostics
) -> None:
    """Where the best shape depends on sizes, there is a kernel for each, and the host chooses."""
    program.b.loc = op.loc
    if grid := simt.grid_of(op):
        _launch_grid(host, grid, program, procedure)
        return
    general = shapes.plan(op, program)
    with ExitStack() as stack:

        @contextmanager
        def if_(condition: Value) -> Iterator[None]:
            """What follows the `with` statement is the alternative."""
            chosen, otherwise = host.if_else(condition)
            with host.inside(chosen):
                yield
            stack.enter_context(host.inside(otherwise))

        parts = distribution.distribute(op, general)
        if parts and constant_of(is_better := costs.has_few_large_gangs(host, general.body)) != 0:
            with if_(is_better):
                for number, part in enumerate(parts, 1):
                    shape = shapes.plan(part, program)
                    shape.notes.append(f"part {number} of {len(parts)}, used if the gangs are few")
                    _launch_shape(host, part, shape, program, procedure, Diagnostics())
        *special, general = versions.choose(host, op, program, general)
        for shape in special:
            with if_(shape.condition):
                _launch_shape(host, op, shape, program, procedure, Diagnostics())
        _launch_shape(host, op, general, program, procedure, diagnostics)


def _launch_shape(
    host: Builder,
    op: device.Launch,
    shape: Shape,
    program: Program,
    procedure: str,
    diagnostics: Diagnostics,
) -> None:
    b, body = program.b, shape.body
    accesses.mark_read_only(body)
    body.args = Region([PTR, I32]).args
    name = _kernel_name(op, program, procedure)
    remarks = describe(shape)
    b.loc = next((loop.loc for loop in shape.gang_loops), op.loc)
    with grids.sized(host, shape, op.thread_limit) as grid:
        scratch = storage.Scratch(host, HostValues(host, body), body.args[0])
        _expand(shape, grid, program, scratch)
        kernel = b.symbol(func.Function, name, body, convention="ptx_kernel", **remarks)
        simplify(kernel.body, b)
        restrictions.check_host_memory(kernel, diagnostics)
        addresses.expand(b, body, grid.boxes)
        simplify(kernel.body, b)
        addresses.hoist_to_host(host, body)
        arguments = _pass_arguments(host, b, body)
        record = _kernel_record(host, name, sum(kernel_flags()[flag] for flag in grid.flags))
        sizes = *grid.teams, grid.threads, grid.iterations, grid.inner_iterations, grid.lanes
        memory = scratch.block_bytes, scratch.thread_bytes
        host.runtime("pyf_gpu_launch", op.device, op.queue, record, *arguments, *sizes, *memory)


def _kernel_name(op: Op, program: Program, procedure: str) -> str:
    number = sum(each.convention is not None for each in functions_of(program.device))
    title = f"{restrictions.source_name(procedure)}_line{op.loc.line}_{number}"
    return program.public_name(title, is_own=True)


def _kernel_record(host: Builder, name: str, flags: int = 0) -> Address:
    """A pyf_kernel."""
    fields = [IMAGE, host.string(name.encode()), host.where(), flags.to_bytes(8, "little")]
    record = Address(f"kernel.{Label().number}")
    attrs = {"size": _KERNEL_RECORD, "align": 8, "linkage": "internal"}
    host.symbol(fir.Global, record.symbol, init=fields, **attrs)
    return record


def _launch_grid(host: Builder, grid: simt.Grid, program: Program, procedure: str) -> None:
    """A CUDA Fortran kernel is what one thread runs already, and its launch gives the shape."""
    b, body = program.b, clone_region(grid.body)
    requests.rename(body)
    copies.expand(b, body)
    storage.keep_on_stack(body)
    simplify(body, b)
    accesses.mark_read_only(body)
    sink_pure_operations(body)
    ops, body.ops = body.ops, []
    with b.inside(body):
        Expansion(program, Place(), Group(), set()).emit(ops)
        b.op(func.Return)
    name = _kernel_name(grid, program, procedure)
    attrs = {"most_threads": grid.most_threads or None, "fewest_blocks": grid.fewest_blocks or None}
    b.symbol(func.Function, name, body, convention="ptx_kernel", **attrs)
    addresses.expand(b, body)
    simplify(body, b)
    arguments = _pass_arguments(host, b, body)
    # A stub may have been cloned, so the launch names its own code. cudafor asks about any of them.
    described, code = program.globals[grid.kernel], _kernel_record(host, name)
    described.init = [described.init[0], code, *described.init[2:]]
    host.runtime("pyf_gpu_launch_grid", grid.launch, code, grid.cooperative, *arguments)
