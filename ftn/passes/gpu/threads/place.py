"""Where code is running: its team, its thread, and the answers to the routines that ask."""

from collections.abc import Callable
from typing import NamedTuple

from ftn.ir.aliasing import AliasClass, Origin
from ftn.ir.builder import FALSE, ZERO, Builder
from ftn.ir.core import Value, constant_of
from ftn.ir.dialects import arith
from ftn.ir.dialects.device import runtime_constants
from ftn.ir.types import I1, I32, I64
from ftn.passes.gpu import hardware
from ftn.passes.gpu.threads.groups import ONE32, ZERO32, Group

_STATE = "pyf_gpu_state"
_STATE_CLASS = AliasClass(Origin.GLOBAL, (_STATE,))
# The widths of a place's fields in the word that tells a callee of it.
_FIELDS = {"members": 11, "limit": 11, "level": 8, "is_packed": 1, "is_active": 1}


class Place(NamedTuple):
    thread: Value = ZERO32
    members: Value = ONE32  # of the innermost parallel region
    limit: Value = ONE32  # on the threads of a team
    level: Value = ZERO32
    is_packed: Value = FALSE  # a block holds several teams
    is_active: Value = FALSE  # some enclosing region has several threads
    shift: Value = ZERO32  # in a packed block, each team has 2**shift threads
    group: Group = Group()  # the threads of all the members
    spacing: Value = ONE32  # how many of those each member has
    spare: Group | None = None  # those that run this code together, and wait for a parallel loop

    @property
    def is_alone(self) -> bool:
        return constant_of(self.members) == 1

    def alone(self) -> "Place":
        return self._replace(thread=ZERO32, members=ONE32, group=Group(), spacing=ONE32, spare=None)

    def nested(self, b: Builder) -> "Place":
        """Inside a parallel region that gets no more threads."""
        return self.alone()._replace(level=b.add(self.level, 1))

    def team(self, b: Builder, dimension: int = 1) -> Value:
        block = hardware.register(b, "ctaid", dimension)
        if dimension > 1:
            return block
        return b.add(b.mul(block, self._in_teams(b, "ntid", 1)), self._in_teams(b, "tid", 0))

    def teams(self, b: Builder, dimension: int = 1) -> Value:
        blocks = hardware.register(b, "nctaid", dimension)
        return blocks if dimension > 1 else b.mul(blocks, self._in_teams(b, "ntid", 1))

    def _in_teams(self, b: Builder, register: str, unpacked: int) -> Value:
        threads = hardware.register(b, register)
        return b.select(self.is_packed, b.binary(arith.ShRUI, threads, self.shift), unpacked)


def _own_word(b: Builder) -> Value:
    words = hardware.variable(b, _STATE, 4 * hardware.LARGEST_BLOCK, "shared")
    return b.offset(words, b.mul(b.convert(hardware.register(b, "tid"), I64), 4))


def publish(b: Builder, place: Place) -> None:
    """Before a call. Each thread has a word of its own, so this needs no barrier."""
    word = ZERO32
    for name, width in _FIELDS.items():
        word = b.or_(b.binary(arith.ShLI, word, width), b.convert(getattr(place, name), I32))
    b.store(word, _own_word(b), _STATE_CLASS)


def of_caller(b: Builder) -> Place:
    word, fields = b.load(I32, _own_word(b), _STATE_CLASS), {}
    for name, width in reversed(_FIELDS.items()):
        fields[name] = b.convert(b.and_(word, (1 << width) - 1), I1 if width == 1 else I32)
        word = b.binary(arith.ShRUI, word, width)
    thread = b.select(b.compare(">", fields["members"], 1), hardware.register(b, "tid"), 0)
    members, limit, level, is_packed, is_active = (fields[name] for name in _FIELDS)
    return Place(thread, members, limit, level, is_packed, is_active, group=Group(thread, members))


def _is_device_type(b: Builder, place: Place, type: Value) -> Value:
    kinds = (runtime_constants()[name] for name in ("acc_not_host", "acc_nvidia"))
    return b.or_(*(b.compare("==", type, kind) for kind in kinds))


def _device_number(b: Builder, place: Place) -> Value:
    return b.convert(hardware.pointer_from_host(b, "pyf_gpu_number"), I64)


def _thread_of_grid(b: Builder, place: Place) -> Value:
    block, threads, thread = (hardware.register(b, name) for name in ("ctaid", "ntid", "tid"))
    return b.add(b.mul(block, threads), thread)


def _identity(b: Builder, place: Place) -> Value:
    """Not zero, and different for all the threads that run at once, in any kernels."""
    number: Value = ZERO
    for dimension in (3, 2, 1):
        count, block = (hardware.register(b, name, dimension) for name in ("nctaid", "ctaid"))
        number = b.add(b.mul(number, b.convert(count, I64)), b.convert(block, I64))
    launch = b.and_(b.convert(hardware.launch_number(b), I64), (1 << 20) - 1)
    number = b.add(b.mul(number, 1 << 20), launch)
    thread = b.convert(hardware.register(b, "tid"), I64)
    return b.add(b.add(b.mul(number, hardware.LARGEST_BLOCK), thread), 1)


# The setters among these may do nothing where the feature is not supported.
_ZERO_ON_A_GPU = [
    "get_dynamic",
    "get_nested",
    "get_cancellation",
    "is_initial_device",
    "get_max_task_priority",
    "get_proc_bind",
    "get_num_places",
    "get_partition_num_places",
    "get_place_num_procs",
    "set_dynamic",
    "set_nested",
]

# Each takes the call's arguments after the place. Fortran's names end in an underscore.
QUERIES: dict[str, Callable[..., Value | int]] = {
    "omp_get_thread_num": lambda b, place: place.thread,
    "omp_get_num_threads": lambda b, place: place.members,
    "omp_get_max_threads": lambda b, place: place.limit,
    "omp_get_thread_limit": lambda b, place: place.limit,
    "omp_get_level": lambda b, place: place.level,
    "omp_get_active_level": lambda b, place: place.is_active,
    "omp_in_parallel": lambda b, place: place.is_active,
    "omp_get_team_num": lambda b, place: place.team(b),
    "omp_get_num_teams": lambda b, place: place.teams(b),
    "pyf_team_number": lambda b, place: place.team(b),
    "pyf_team_count": lambda b, place: place.teams(b),
    "omp_get_num_procs": lambda b, place: hardware.register(b, "ntid"),
    "omp_get_max_active_levels": lambda b, place: 1,
    "omp_get_supported_active_levels": lambda b, place: 1,
    "omp_get_teams_thread_limit": lambda b, place: place.limit,
    "omp_get_max_teams": lambda b, place: place.teams(b),
    "omp_get_place_num": lambda b, place: -1,
    **dict.fromkeys((f"omp_{name}" for name in _ZERO_ON_A_GPU), lambda b, place, *given: 0),
    "omp_get_device_num": _device_number,
    "pyf_acc_on_device": _is_device_type,
    "pyf_abort": lambda b, place: b.call("llvm.trap", None, noreturn=True),
    # Tasks run at once, so they can reduce straight into the variable.
    "pyf_reduction_target": lambda b, place, variable: variable,
    "pyf_reduction_original": lambda b, place, variable: variable,
    "pyf_reduction_enter": lambda b, place, *link: 0,
    "pyf_reduction_leave": lambda b, place, link: 0,
    "pyf_charge_allocator": lambda b, place, *given: 1,  # the heap is the only pool
    # There are no flags or modes to save.
    **dict.fromkeys(("pyf_ieee_enter", "pyf_ieee_leave"), lambda b, place, saved: 0),
    # One thread runs a doacross loop.
    **{f"pyf_doacross_{step}": lambda b, place, *flags: 0 for step in ("post", "wait", "end")},
    # For the device's runtime, in runtime/gpu.
    "pyf_gpu_channel": lambda b, place: hardware.pointer_from_host(b, "pyf_gpu_channel_address"),
    "pyf_gpu_channel_lock": lambda b, place: hardware.variable(b, "pyf_gpu_lock.channel", 16, None),
    "pyf_gpu_identity": _identity,
    "pyf_gpu_sleep": lambda b, place: hardware.sleep(b),
    "pyf_gpu_log": lambda b, place: hardware.pointer_from_host(b, "pyf_gpu_log_address"),
    "pyf_gpu_streams": lambda b, place: hardware.pointer_from_host(b, "pyf_gpu_streams_address"),
    "pyf_gpu_thread": _thread_of_grid,
    "pyf_gpu_timer": lambda b, place: hardware.timer(b),
    "pyf_gpu_trap": lambda b, place: b.call("llvm.trap", None, noreturn=True),
}
