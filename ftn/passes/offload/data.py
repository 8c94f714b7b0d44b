"""expand-device-data: data operations become calls of the runtime.

    !$acc update device(a)     =>     maps = pyf_maps_new(device, queue)
                                      if (associated(maps)) then
                                        call pyf_maps_add(maps, a, TO + PRESENT)
                                        call pyf_data_update(maps)
                                      end if

The list is null where the device shares the host's memory, so there no descriptor is built. That is
legal because the region of a data operation does nothing but describe its items.
"""

from ftn.ir.core import Op, Region
from ftn.ir.dialects import device, func
from ftn.ir.sweep import Sweep
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options


def expand_device_data(module: func.Module, options: Options, diagnostics: Diagnostics) -> None:
    sweep = Sweep(module, dict.fromkeys(_KINDS, _expand))
    sweep.run()
    if module.requires:
        b, body = sweep.b, Region()
        b.symbol(func.Function, "omp.requires", body, linkage="internal", constructor=True)
        with b.inside(body):
            b.runtime("pyf_device_require", module.requires)
            b.op(func.Return)


_KINDS = (
    *(device.Enter, device.Exit, device.Update, device.Translate),
    *(device.End, device.Wait, device.Map, device.Resident),
)


def _expand(op: Op, sweep: Sweep) -> None:
    b = sweep.b
    match op:
        case device.Transfer():
            _directive(op, sweep)
        case device.End():
            b.runtime("pyf_data_exit", op.maps, True)
        case device.Wait():
            b.runtime("pyf_device_finish")
        case device.Map():
            item = op.descriptor, _flags(op), b.string(op.variable.encode())
            b.runtime("pyf_maps_add", op.maps, *item, op.base, op.holder, op.holder_size)
        case device.Resident():
            name = b.string(op.variable.encode())
            b.runtime("pyf_device_declare", op.address, op.size, _flags(op), name, b.where())


def _flags(op: device.Mapping) -> int:
    return sum(device.runtime_constants()[f"map_{flag}"] for flag in set(op.flags))


def _directive(op: device.Transfer, sweep: Sweep) -> None:
    b = sweep.b
    records = b.runtime("pyf_maps_new", op.device, op.queue, op.openmp, b.where())
    for value in (*op.body.args, *op.results):
        sweep.replace([value], [records])
    with b.if_(b.not_null(records)):
        sweep.emit(op.body.ops)
        structured = [bool(op.results)] if isinstance(op, device.Enter | device.Exit) else []
        b.runtime(f"pyf_data_{op.name.removeprefix('device.')}", records, *structured)
