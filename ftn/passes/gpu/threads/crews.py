"""Forks within a block. One thread, the leader, runs the sequential code, in a warp of its own.

The other threads, its crew, wait for jobs. The leader writes a job to shared memory and goes to
the barrier, after which the crew reads it. A job ends at the first barrier with a true vote; the
leader, and threads that have no part in the job, attend every barrier until then. So all threads
pass the same barriers, whatever the control flow of the sequential code.
"""

from collections.abc import Iterable

from ftn.ir.builder import TRUE, Builder, as_value
from ftn.ir.core import Address, Label, Region, Value, free_values, substitute
from ftn.ir.types import I1, I8, I32
from ftn.passes.gpu import hardware
from ftn.passes.threads.outlining import sink_pure_operations

_JOB = "pyf_gpu_job"
_DISMISSED = 0

# The two halves of a procedure that may fork: what the leader calls, and what the crew does.
LEADING, SERVING = ".lead", ".serve"


def _job_word(b: Builder) -> Address:
    return hardware.variable(b, _JOB, 4, "shared")


def _post(b: Builder, job: int) -> None:
    b.store(as_value(job, I32), _job_word(b))
    hardware.barrier(b)
    hardware.await_vote(b)


def dismiss(b: Builder) -> None:
    """The crew returns from the function that it is serving."""
    _post(b, _DISMISSED)


def _parts(b: Builder, value: Value) -> list[Value]:
    return b.members(value) if value.type.members else [value]


class Crew:
    def __init__(self, known: Iterable[Value] = ()) -> None:
        self._known = set(known)  # to every thread already
        self._jobs: list[Region] = []

    def fork(self, b: Builder, work: Region, members: Value) -> None:
        job = Region()
        with b.inside(job):
            is_member = b.compare("<", hardware.register(b, "tid"), members)
            working, idle = b.if_else(is_member)
            with b.inside(working):
                b.ops += work.ops
                hardware.barrier(b, TRUE)
            with b.inside(idle):
                hardware.await_vote(b)
        self._send_values(b, job)
        self._start(b, job)

    def follow_into(self, b: Builder, symbol: str) -> None:
        """Before the leader calls a procedure. It must `dismiss` the crew afterwards."""
        job = Region()
        with b.inside(job):
            hardware.barrier(b, TRUE)
            b.call(symbol + SERVING, None)
        self._start(b, job)

    def _start(self, b: Builder, job: Region) -> None:
        self._jobs.append(job)
        _post(b, len(self._jobs))

    def _send_values(self, b: Builder, job: Region) -> None:
        sink_pure_operations(job)
        received: dict[Value, Value] = {}
        prologue = Region()
        for value in free_values(job):
            if value not in self._known:
                sent = [b.convert(x, I8) if x.type is I1 else x for x in _parts(b, value)]
                slots = [self._slot(b, part) for part in sent]
                with b.inside(prologue):
                    parts = [b.load(x.type, slot) for x, slot in zip(sent, slots, strict=True)]
                    if value.type.members:
                        received[value] = b.value("fir.aggregate", value.type, *parts)
                    else:
                        received[value] = b.convert(parts[0], value.type)
        substitute(job.ops, received)
        job.ops[:0] = prologue.ops

    def _slot(self, b: Builder, value: Value) -> Address:
        slot = hardware.variable(b, f"sent.{Label().number}", value.type.size, "shared", True)
        b.store(value, slot)
        return slot

    def serve(self, b: Builder) -> None:
        """What the crew runs. It comes after the leader's code has been made."""
        again, done, labels = Label(), Label(), [Label() for _ in self._jobs]
        b.label(again)
        hardware.barrier(b)
        cases = list(range(1, len(labels) + 1))
        b.op("cf.switch", [b.load(I32, _job_word(b))], targets=[done, *labels], cases=cases)
        for label, job in zip(labels, self._jobs, strict=True):
            b.label(label)
            b.ops += job.ops
            b.branch(again)
        b.label(done)
        hardware.barrier(b, TRUE)
