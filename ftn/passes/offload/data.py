"""expand-device-data: data operations become calls of the runtime."""

from ftn.ir.core import Op, Region
from ftn.ir.dialects.device import runtime_constants
from ftn.ir.sweep import Rule, Sweep
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options


def expand_device_data(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    sweep = Sweep(module, _RULES)
    sweep.run()
    if requirements := module.attrs.get("requires"):
        b, body = sweep.b, Region()
        b.symbol("func.func", "omp.requires", body, linkage="internal", constructor=True)
        with b.inside(body):
            b.runtime("pyf_device_require", requirements)
            b.op("func.return")


def _flags(op: Op) -> int:
    return sum(runtime_constants()[f"map_{flag}"] for flag in set(op.attrs.get("flags", ())))


def _directive(op: Op, sweep: Sweep) -> None:
    b, action = sweep.b, op.name.removeprefix("device.")
    records = b.runtime("pyf_maps_new", *op.operands, "openmp" in op.attrs, b.where())
    for value in (*op.body.args, *op.results):
        sweep.replace([value], [records])
    with b.if_(b.not_null(records)):
        sweep.emit(op.body.ops)
        structured = [bool(op.results)] if action in ("enter", "exit") else []
        b.runtime(f"pyf_data_{action}", records, *structured)


def _end(op: Op, sweep: Sweep) -> None:
    sweep.b.runtime("pyf_data_exit", op.operands[0], True)


def _map(op: Op, sweep: Sweep) -> None:
    b, (records, section, base, holder) = sweep.b, op.operands
    name, size = b.string(op.attrs["variable"].encode()), op.attrs.get("holder_size", 0)
    b.runtime("pyf_maps_add", records, section, _flags(op), name, base, holder, size)


def _resident(op: Op, sweep: Sweep) -> None:
    b = sweep.b
    name, size = b.string(op.attrs["variable"].encode()), op.attrs.get("size", 0)
    b.runtime("pyf_device_declare", op.operands[0], size, _flags(op), name, b.where())


_RULES: dict[str, Rule] = {
    **dict.fromkeys(
        ("device.enter", "device.exit", "device.update", "device.translate"), _directive
    ),
    "device.end": _end,
    "device.map": _map,
    "device.resident": _resident,
}
