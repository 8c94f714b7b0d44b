"""expand-device-data: data operations become calls of the runtime."""

from ftn.ir.builder import Builder
from ftn.ir.core import Op, Region, substitute
from ftn.ir.dialects.device import runtime_constants
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_DIRECTIVES = ("device.enter", "device.exit", "device.update", "device.translate")


def expand_device_data(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    b = Builder(module)
    for function in list(module.body.ops):
        for region in function.regions:
            _expand(b, region)
    if requirements := module.attrs.get("omp.requires"):
        body = Region()
        b.symbol("func.func", "omp.requires", body, linkage="internal", constructor=True)
        with b.inside(body):
            b.runtime("pyf_device_require", requirements)
            b.op("func.return")


def _expand(b: Builder, region: Region) -> None:
    ops, region.ops = region.ops, []
    with b.inside(region):
        for op in ops:
            b.loc = op.loc
            for nested in op.regions:
                _expand(b, nested)
            if op.name in _DIRECTIVES:
                _directive(b, op)
            elif op.name == "device.end":
                b.runtime("pyf_data_exit", op.operands[0], True)
            elif op.name == "device.map":
                records, section, base, holder = op.operands
                name, size = b.string(op.attrs["name"].encode()), op.attrs.get("holder_size", 0)
                b.runtime("pyf_maps_add", records, section, _flags(op), name, base, holder, size)
            elif op.name == "device.resident":
                name, size = b.string(op.attrs["name"].encode()), op.attrs.get("size", 0)
                b.runtime("pyf_device_declare", op.operands[0], size, _flags(op), name, b.where())
            else:
                b.ops.append(op)


def _flags(op: Op) -> int:
    return sum(runtime_constants()[f"map_{flag}"] for flag in set(op.attrs.get("flags", ())))


def _directive(b: Builder, op: Op) -> None:
    records = b.runtime("pyf_maps_new", *op.operands, b.where())
    if op.results:
        # The call takes over the result, which operations further on refer to.
        call = b.ops[-1]
        records = call.results[0] = op.result
        records.op = call
    substitute(op.body.ops, {op.body.args[0]: records})
    action = op.name.removeprefix("device.")
    with b.if_(b.not_null(records)):
        b.ops += op.body.ops
        structured = [bool(op.results)] if action in ("enter", "exit") else []
        b.runtime(f"pyf_data_{action}", records, *structured)
