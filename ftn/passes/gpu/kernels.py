"""launch-on-gpu: each device.launch gains a kernel, and a call that starts it on a GPU.

The device's code goes into a module within the module.
"""

import os

from ftn.ir.builder import TRUE, Builder
from ftn.ir.core import NULL, Address, Label, Op, Region, Value, free_values, substitute
from ftn.ir.dialects.device import runtime_constants
from ftn.ir.dialects.func import functions_of
from ftn.ir.sweep import Sweep
from ftn.ir.types import I32, I64, I128, PTR, Type
from ftn.passes.gpu import accesses, functions, hardware, restrictions
from ftn.passes.gpu.library import kernel_flags
from ftn.passes.gpu.planning import grids, splitting, storage
from ftn.passes.gpu.planning.grids import Grid
from ftn.passes.gpu.program import Program
from ftn.passes.gpu.threads import crews
from ftn.passes.gpu.threads.crews import Crew
from ftn.passes.gpu.threads.expansion import Expansion
from ftn.passes.gpu.threads.place import Place
from ftn.passes.gpu.variables import Variables
from ftn.passes.simplify import simplify_function
from ftn.passes.threads.outlining import sink_pure_operations
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

IMAGE = Address("pyf_program_image")
_WORD = 8
_KERNEL_RECORD = 40  # the size of a pyf_kernel


def launch_on_gpu(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    if module.attrs.get("requires", 0) & runtime_constants()["reverse_offload"]:
        _register(Builder(module), None)  # no GPU can meet that
        return
    program = Program(module)

    def replace_launches(b: Builder, region: Region, procedure: str) -> None:
        rules = {
            "device.launch": lambda op, sweep: _launch(sweep.b, op, program, procedure, diagnostics)
        }
        parts = Sweep(module, rules)
        parts.b = b
        parts.emit(region.ops)

    def launch(op: Op, sweep: Sweep) -> None:
        restrictions.check_host_association(op, program, diagnostics)
        b = sweep.b
        on_gpu, elsewhere = b.if_else(b.runtime("pyf_is_gpu", op.operands[0]))
        with b.inside(on_gpu):
            host_code = splitting.split(b, op) if grids.is_confined(op) else None
            replace_launches(b, host_code or Region((), [op]), sweep.function.attrs["sym_name"])
        elsewhere.ops.append(op)

    Sweep(module, {"device.launch": launch}).run()
    functions.add_functions(program)
    variables = Variables(program)
    for function in functions_of(program.device):
        simplify_function(function, program.b)
        variables.bind(function)
        restrictions.check(function, program, diagnostics)
    program.device.attrs.pop("variables", None)
    has_code = bool(program.device.body.ops)
    _register(Builder(module), variables.words if has_code else None)
    if has_code:
        module.body.ops.append(program.device)


def _register(b: Builder, words: dict[str, str] | None) -> None:
    """A file that only moves data has no code, and so no `words`, but it still wants the GPU."""
    body, b.loc = Region(), b.module.loc
    b.symbol("func.func", "gpu.register", body, linkage="internal", constructor=True)
    with b.inside(body):
        source = b.string(os.fsencode(b.module.attrs.get("source", "")))
        b.runtime("pyf_gpu_register", IMAGE, NULL if words is None else Address("gpu.code"), source)
        for name, word in (words or {}).items():
            b.runtime("pyf_gpu_variable", IMAGE, b.string(word.encode()), Address(name))
        b.op("func.return")


def _leader_and_crew(b: Builder, body: Region, crew: Crew) -> None:
    """The leader is the first thread of the last warp, whose other threads leave at once."""
    leading, body.ops = body.ops, []
    with b.inside(body):
        thread = hardware.register(b, "tid")
        leader = b.sub(hardware.register(b, "ntid"), hardware.WARP)
        with b.if_(b.compare(">", thread, leader)):
            hardware.leave(b)
        first, others = b.if_else(b.compare("==", thread, leader))
        with b.inside(first):
            b.ops += leading
            crews.dismiss(b)
        with b.inside(others):
            crew.serve(b)


def _kernel_body(host: Builder, grid: Grid, program: Program) -> tuple[Region, storage.Scratch]:
    """Its two arguments are those that the runtime gives: scratch memory, and a team's threads."""
    b, body, has_crew = program.b, grid.body, "leader" in grid.flags
    accesses.mark_read_only(body)
    body.args = base, limit = Region([PTR, I32]).args
    scratch = storage.Scratch(host, grid.forecast, base)
    own = storage.relocate(b, body, has_crew, scratch)
    sink_pure_operations(body)
    crew = Crew([*body.args, *free_values(body)]) if has_crew else None
    place = Place(is_flat=TRUE) if "flat" in grid.flags else Place(limit=limit)
    Expansion(program, place, crew, own).rewrite(body)
    if crew is not None:
        _leader_and_crew(b, body, crew)
    with b.inside(body):
        b.op("func.return")
    return body, scratch


def _words(b: Builder, value: Value) -> list[Value]:
    """As parameters of a kernel, each of 4 or 8 bytes."""
    if value.type.members:
        return [word for member in b.members(value) for word in _words(b, member)]
    if value.type is I128:
        return [b.convert(half, I64) for half in (value, b.binary("arith.shrui", value, 64))]
    return [b.convert(value, I32) if value.type.bits < 32 else value]


def _from_words(b: Builder, type: Type, words: list[Value]) -> Value:
    if type.members:
        return b.value("fir.aggregate", type, *(_from_words(b, t, words) for t in type.members))
    if type is I128:
        low, high = (b.convert(words.pop(0), I128, unsigned=True) for _ in range(2))
        return b.or_(low, b.binary("arith.shli", high, 64))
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
    host: Builder, op: Op, program: Program, procedure: str, diagnostics: Diagnostics
) -> None:
    b = program.b
    b.loc = op.loc
    grid = grids.plan(host, op, program.may_fork)
    body, scratch = _kernel_body(host, grid, program)
    number = sum("convention" in each.attrs for each in program.device.body.ops)
    title = f"{restrictions.source_name(procedure)}_line{op.loc.line}_{number}"
    name = program.public_name(title, is_own=True)
    kernel = b.symbol("func.func", name, body, convention="ptx_kernel")
    simplify_function(kernel, b)
    restrictions.check_host_memory(kernel, diagnostics)
    arguments = _pass_arguments(host, b, body)
    flags = sum(kernel_flags()[flag] for flag in grid.flags)
    fields = [IMAGE, host.string(name.encode()), host.where(), flags.to_bytes(8, "little")]
    record = Address(f"kernel.{Label().number}")
    attrs = {"size": _KERNEL_RECORD, "align": 8, "linkage": "internal"}
    host.symbol("fir.global", record.symbol, init=fields, **attrs)
    sizes = *grid.teams, grid.threads, grid.iterations, grid.inner_iterations
    memory = scratch.block_bytes, scratch.thread_bytes
    host.runtime("pyf_gpu_launch", *op.operands[:2], record, *arguments, *sizes, *memory)
