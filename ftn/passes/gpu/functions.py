"""The device's versions of procedures.

A single thread calls the plain version, and runs its loops in order. A procedure with parallel
loops has an SPMD version too, which all the threads of a block call together.
"""

from ftn.ir.builder import Builder
from ftn.ir.core import NULL, Address, Op, Region, Value, clone_region, walk
from ftn.ir.dialects import device, fir, func
from ftn.ir.runtime import EntryPoint
from ftn.ir.sweep import Rules, Sweep, keep
from ftn.passes.gpu import addresses, copies, hardware, indirection, library, requests
from ftn.passes.gpu.planning import lanes, spmd, storage
from ftn.passes.gpu.program import SPMD, Program, callee_of
from ftn.passes.gpu.threads import place, reductions, spilling
from ftn.passes.gpu.threads.expansion import Expansion
from ftn.passes.gpu.threads.groups import Group

_KEPT = ("result_type", "linkage", "inline", "source_name", "dereferenceable", "by_value")


def _drop(op: Op, sweep: Sweep) -> None:
    sweep.replace(op.results, [NULL] * len(op.results))


def _drop_device_choice(op: Op, sweep: Sweep) -> None:
    choices = "pyf_acc_device", "pyf_device_unless_empty", "pyf_device_downloaded_from"
    if callee_of(op) in ("pyf_cuda_static", "pyf_cuda_managed_static"):
        sweep.replace(op.results, [op.operands[1]])
        return
    is_dropped = callee_of(op) in (*choices, "pyf_device_downloads", "pyf_device_wait")
    is_dropped |= callee_of(op) == "pyf_device_for_procedure"
    (_drop if is_dropped else keep)(op, sweep)


# A routine that a kernel calls has its data where it runs.
_WITHOUT_DATA_DIRECTIVES: Rules = {
    **dict.fromkeys((device.Enter, device.Exit, device.Update, device.Translate), _drop),
    **dict.fromkeys((device.End, device.Hint, device.Wait), _drop),
    fir.Call: _drop_device_choice,
}


def _expand(
    program: Program, body: Region, is_spmd: bool, may_fork: spmd.MayFork, is_cuda: bool = False
) -> None:
    b = program.b
    own = storage.relocate(b, body, spmd.shared_storage(body, may_fork) if is_spmd else None, None)
    if is_spmd:
        spmd.guard(b, body, may_fork)
    ops, body.ops = body.ops, []
    with b.inside(body):
        caller = place.Place() if is_cuda else place.of_caller(b)
        block = Group(hardware.register(b, "tid"), hardware.register(b, "ntid"))
        if is_spmd:
            caller = caller.alone()._replace(spare=block)
        Expansion(program, caller, block, own).emit(ops)
    if own:
        spilling.allow_spilling(b, body, own)
    addresses.expand(b, body)


def _version(program: Program, original: func.Function, is_spmd: bool) -> None:
    b, body = program.b, clone_region(original.body)
    b.loc = original.loc
    Sweep(b.module, _WITHOUT_DATA_DIRECTIVES).rewrite(body)
    indirection.rewrite(b, body)
    requests.rename(body)
    copies.expand(b, body)
    reductions.split_array_reductions(body)
    lanes.add_forks(body)
    _expand(program, body, is_spmd, program.may_fork, original.device == "cuda")
    name = original.sym_name + SPMD * is_spmd
    kept = {key: value for key, value in original.attrs.items() if key in _KEPT}
    function = b.symbol(func.Function, name, body, **kept)
    if original.linkage == "linkonce" or original.sym_name in program.device.targets:
        function.linkage = "weak"  # a dispatcher may need it
    if prototype := library.prototype(name):
        _conform(b, function, prototype)


def _conform(b: Builder, function: func.Function, prototype: EntryPoint) -> None:
    """The device's runtime is Fortran, to which C's addresses and truth values are integers."""
    assert not function.by_value, f"{function.sym_name} would read an argument from memory"

    def convert_result(op: func.Return, sweep: Sweep) -> None:
        if prototype.result is not None:
            op.operands = [sweep.b.convert(op.values[0], prototype.result)]
        sweep.b.ops.append(op)

    sweep, body = Sweep(b.module, {func.Return: convert_result}), function.body
    declared, body.args = body.args, Region(prototype.parameters).args
    with sweep.refilling(body) as ops:
        pairs = zip(body.args, declared, strict=True)
        sweep.replace(declared, [sweep.b.convert(given, own.type) for given, own in pairs])
        sweep.emit(ops)
    if prototype.result is not None:
        function.result_type = prototype.result


def _stand_in(program: Program, name: str, call: fir.Call) -> None:
    """For a procedure of another file, in case it turns out to have no parallel loops."""
    b, body = program.b, Region(value.type for value in call.arguments)
    b.loc, type = call.loc, call.results[0].type if call.results else None
    with b.inside(body) as arguments:
        result = b.call(name, type, *arguments, by_value=call.by_value or None)
        b.op(func.Return, [result] if type else [])
    _expand(program, body, True, lambda op: False)
    attrs = {"result_type": type, "linkage": "weak", "by_value": call.by_value or None}
    b.symbol(func.Function, name + SPMD, body, **attrs)


def _call_of(function: func.Function) -> fir.Call:
    operands: list[Value] = [Address(function.sym_name)]
    return fir.Call(function.loc, operands)


def add_functions(program: Program) -> None:
    """Those that kernels may call, and all that device code refers to."""
    marked = [name for name, op in program.functions.items() if op.device]
    for name in marked:
        call = _call_of(program.functions[name])
        if program.functions[name].device != "cuda" and program.may_fork(call):
            program.spmd_version(call)
    plain: set[str] = set()
    done: set[str] = set()
    wanted, scanned = marked + program.called_indirectly, 0
    while wanted or scanned < len(program.device.body.ops) or len(done) < len(program.spmd_calls):
        for name in wanted:
            if name in program.functions and name not in plain:
                plain.add(name)
                _version(program, program.functions[name], is_spmd=False)
        for name, call in list(program.spmd_calls.items()):
            if name not in done and name in program.functions:
                _version(program, program.functions[name], is_spmd=True)
            elif name not in done:
                _stand_in(program, name, call)
            done.add(name)
        made, scanned = program.device.body.ops[scanned:], len(program.device.body.ops)
        operands = (operand for op in walk(made) for operand in op.operands)
        wanted = [operand.symbol for operand in operands if isinstance(operand, Address)]
