"""What OpenACC, OpenMP target and DO CONCURRENT ask of a device.

A device is a pointer from the runtime, null for the host. A queue is an i32, as in device.h.
A func.func with the attribute `device` may be called from kernels, and so may whatever a kernel
calls in its own module. A fir.global with it has a copy on the device, which is what its address
means in all such code.
"""

import re
from functools import cache

from ftn.ir.ops import define
from ftn.support.paths import RUNTIME_DIR


@cache
def runtime_constants() -> dict[str, int]:
    """The enumerations of device.h, in lower case and without their prefix: `map_to`."""
    text = (RUNTIME_DIR / "include" / "device.h").read_text("utf-8")
    return {name.lower(): int(n, 0) for name, n in re.findall(r"PYF_(\w+) = (-?\w+)", text)}


# A data directive, on a device and a queue. The region adds map records to the list that is its
# argument, and runs only if the device has a memory of its own. A `structured` entry gives the
# list, which device.end takes. device.translate only finds device addresses. openmp (whose
# regions count as dynamic references).
define("device.enter", 2, None, 1)
define("device.exit device.update device.translate", 2, 0, 1)
define("device.end", 1)

# The list, a descriptor of the data, and the `base` and `holder` of pyf_maps_add, or null.
# name, flags (a list of words), holder_size.
define("device.map", 4)

# In a constructor: a global that is on every device from the start. name, size, flags.
define("device.resident", 1)

# A kernel: device, queue, and an i32 limit on each team's threads, 0 for none. The region's free
# values are the arguments. They are scalars and device addresses: nothing in the region touches
# host memory, apart from constant globals. It starts as one thread.
#   From OpenACC, the region may hold device.teams. One that is nested in sequential control flow
#   may be given a single team.
#   From OpenMP, which has the attribute `initial_thread`, it holds par.fork at levels team and
#   thread instead.
define("device.launch", 3, 0, 1)

# Runs its region once in each of a grid of teams, as one thread, and waits for them. The operands
# are i32, 0 where the choice is open: the teams in each of three dimensions, the threads of a team,
# and the lanes of a thread. Inside, no fork is needed: a par.loop with the level thread or lane
# sets those members to work, and they are done when it ends. Its privates and reductions are made
# by the par.scope around it, which has the same levels in `members` and is run by each of them.
# A par.loop over teams may have a `dimension`, 2 or 3.
# With `exact`, the program can tell how many teams there are; otherwise the operands are hints.
define("device.teams", 5, 0, 1)

# A loop of a routine. Its region runs as if it stood in the device.teams of the caller, if any.
define("device.orphan", 0, 0, 1)

# OpenMP's constructs as lowering leaves them: the body of a device.launch, with `privates`, and
# the extent of a data region.
define("omp.target", None, 0, 1)
define("omp.target_data", 0, 0, 1)
