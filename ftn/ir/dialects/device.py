"""What OpenACC, OpenMP target and DO CONCURRENT ask of a device.

A device is a pointer from the runtime, null for the host. A queue is an i32, as in device.h.
A func.func with the attribute `device` may be called from kernels, and so may whatever a kernel
calls in its own module. A fir.global with it has a copy on the device, which is what its address
means in all such code.
"""

from collections.abc import Sequence

from ftn.ir.aliasing import AliasClass
from ftn.ir.core import Op, Operand
from ftn.ir.runtime import constants
from ftn.ir.types import I32, I64, PTR


def runtime_constants(header: str = "device.h") -> dict[str, int]:
    return constants(header)


class Transfer(Op):
    """A data directive. The region adds map records to the list that is its argument, and runs only
    if the device has a memory of its own."""

    region_count = 1
    device = Operand(0, PTR)
    queue = Operand(1, I32)
    openmp: bool = False  # its regions count as dynamic references


class Enter(Transfer):
    name = "device.enter"
    result_count = None
    structured: bool = False  # it gives the list, which `device.end` takes


class Exit(Transfer):
    name = "device.exit"


class Update(Transfer):
    name = "device.update"


class Translate(Transfer):
    """Only finds device addresses."""

    name = "device.translate"


class End(Op):
    name = "device.end"
    maps = Operand(0, PTR)


class Wait(Op):
    """The host waits for the kernels that this thread has launched on a GPU without a queue."""

    name = "device.wait"
    movable: bool = False  # they touch no memory that the host can read


class Mapping(Op):
    variable: str  # as messages name it
    flags: Sequence[str] = ()  # the `PYF_MAP_` enumerators of device.h, in lower case


class Map(Mapping):
    """Adds a record to a list; see `pyf_maps_add`."""

    name = "device.map"
    maps = Operand(0, PTR)
    descriptor = Operand(1, PTR)
    base = Operand(2, PTR)
    holder = Operand(3, PTR)
    holder_size: int = 0


class Resident(Mapping):
    """In a constructor: a global that is on every device from the start."""

    name = "device.resident"
    address = Operand(0, PTR)
    size: int = 0


class Launch(Op):
    """A kernel, which starts as one thread. The region's free values are its arguments.

    They are scalars and device addresses: nothing in the region touches host memory, apart from
    constant globals. From OpenACC, the region may hold `device.teams`; one that is nested in
    sequential control flow may be given a single team.
    """

    name = "device.launch"
    region_count = 1
    device = Operand(0, PTR)
    queue = Operand(1, I32)
    thread_limit = Operand(2, I32)  # for each team; 0 for none
    initial_thread: bool = False  # it is OpenMP's, and holds `par.fork` in place of `device.teams`


class Teams(Op):
    """Runs its region once in each of a grid of teams, as one thread, and waits for them.

    Inside, no fork is needed: a `par.loop` with the level thread or lane sets those members to
    work, and they are done when it ends. Its privates and reductions are made by the `par.scope`
    around it, which has the same levels in `members`. An operand of 0 leaves the choice open.
    """

    name = "device.teams"
    region_count = 1
    teams_x = Operand(0, I32)
    teams_y = Operand(1, I32)
    teams_z = Operand(2, I32)
    threads = Operand(3, I32)
    lanes = Operand(4, I32)
    exact: bool = False  # the program can tell how many teams there are; otherwise these are hints


class Hint(Op):
    """Tells `launch-on-gpu`, which removes it, the extent of a variable that atomics update."""

    name = "device.hint"
    base = Operand(0, PTR)
    size = Operand(1, I64)  # in bytes; not positive if unknown
    alias: AliasClass


class Orphan(Op):
    """A routine's loop. Its region runs as if it stood in the caller's `device.teams`, if any."""

    name = "device.orphan"
    region_count = 1
