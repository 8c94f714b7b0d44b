"""OpenMP's host constructs. Its recipes, atomics and loop nest are in `par`, as is `privates`."""

from ftn.ir.dialects import par  # noqa: F401 (it defines operations)
from ftn.ir.ops import define

# The first two operands are those of par.fork. proc_bind.
define("omp.parallel omp.teams", None, 0, 1)

# These end in a barrier, unless `nowait`. The first two hold an omp.loop_nest.
define("omp.wsloop omp.sections omp.single omp.scope", None, 0, 1)

# One thread runs the region, and the whole team the hlfir.elemental operations in it. It ends in
# a barrier.
# With `forks` there is no team yet: each of those operations gets a new one.
define("omp.workshare", 0, 0, 1)

# Inside omp.workshare, what the whole team runs.
define("omp.spread", None, 0, 1)

# Each holds an omp.loop_nest, or omp.taskloop the loop that makes its tasks.
define("omp.simd omp.distribute omp.taskloop", None, 0, 1)

define("omp.master omp.section omp.ordered omp.taskgroup", 0, 0, 1)
define("omp.critical", 0, 0, 1)  # name
define("omp.masked", 1, 0, 1)  # the i32 number of the thread that runs it
define("omp.barrier", 0, None)  # as par.barrier
define("omp.flush")  # memory_order
define("omp.taskwait omp.taskyield")

# Operands: whether it may be deferred, whether it is final, its i32 priority, the address and the
# i64 number of its dependences, and the address of its event or null. With `detach`, the region's
# first argument is the i64 event.
define("omp.task", None, 0, 1)

# Cancels the innermost construct of a `kind` if the operand holds. The result is whether that
# construct has been cancelled.
define("omp.cancel", 1, 1)

# Every thread of the team offers an address, and all get the same one of them.
define("omp.share", 1, 1)

# What only the runtime can do for the whole team: calls `entry`, with the runtime's table first.
define("omp.call", None, None)

# The first of two callees if a condition holds, and otherwise the second. Only calls use it.
define("omp.variant", 3, 1)
