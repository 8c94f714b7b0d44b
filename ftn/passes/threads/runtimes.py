"""The two thread runtimes, behind one interface.

What is frequent and simple is a direct call. The rest goes through the runtime's table of
functions in C, a pyf_runtime.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol

from ftn.ir.builder import Builder
from ftn.ir.core import Address, Value, constant_of
from ftn.ir.sweep import Sweep

# Enough for a kmp_critical_name, and for libgomp's pointer.
_LOCK_SIZE = 32


def _lock(sweep: Sweep, name: str) -> Address:
    return sweep.global_(f".gomp_critical_user_{name}", size=_LOCK_SIZE, linkage="common")


class Runtime(Protocol):
    table: Address
    has_slow_barrier: bool

    def fork(self, b: Builder, record: Value, threads: Value, bind: int) -> None:
        """Run a pyf_region on a new team. No threads or no `bind` leave the choice open."""

    def barrier(self, b: Builder) -> None: ...

    def masked(self, b: Builder, number: Value) -> AbstractContextManager[None]:
        """What is built inside runs only on the thread with that number."""

    def single(self, b: Builder) -> AbstractContextManager[None]: ...

    def critical(self, sweep: Sweep, name: str) -> AbstractContextManager[None]:
        """The lock is the one that C code for the same runtime takes."""


class Libgomp:
    table = Address("pyf_libgomp")
    has_slow_barrier = True

    def fork(self, b: Builder, record: Value, threads: Value, bind: int) -> None:
        b.runtime("GOMP_parallel", Address("pyf_libgomp_run_thread"), record, threads, bind)

    def barrier(self, b: Builder) -> None:
        b.runtime("pyf_libgomp_give_way")
        b.runtime("GOMP_barrier")

    def masked(self, b: Builder, number: Value) -> AbstractContextManager[None]:
        return b.if_(b.compare("==", b.runtime("omp_get_thread_num"), number))

    def single(self, b: Builder) -> AbstractContextManager[None]:
        return b.if_(b.runtime("GOMP_single_start"))

    @contextmanager
    def critical(self, sweep: Sweep, name: str) -> Iterator[None]:
        entry, lock = ("critical_name", [_lock(sweep, name)]) if name else ("critical", [])
        sweep.b.runtime(f"GOMP_{entry}_start", *lock)
        yield
        sweep.b.runtime(f"GOMP_{entry}_end", *lock)


class Libomp:
    table = Address("pyf_libomp")
    has_slow_barrier = False
    _LOCATION = Address("pyf_libomp_location")

    def _caller(self, b: Builder) -> tuple[Value, Value]:
        return self._LOCATION, b.runtime("__kmpc_global_thread_num", self._LOCATION)

    def fork(self, b: Builder, record: Value, threads: Value, bind: int) -> None:
        with b.if_(b.compare(">", threads, 0)):
            b.runtime("__kmpc_push_num_threads", *self._caller(b), threads)
        if bind:
            b.runtime("__kmpc_push_proc_bind", *self._caller(b), bind)
        b.runtime("__kmpc_fork_call", self._LOCATION, 1, Address("pyf_libomp_run_thread"), record)

    def barrier(self, b: Builder) -> None:
        b.runtime("__kmpc_barrier", *self._caller(b))

    @contextmanager
    def _guarded(self, b: Builder, name: str, *args: Value) -> Iterator[None]:
        caller = self._caller(b)
        with b.if_(b.compare("/=", b.runtime(f"__kmpc_{name}", *caller, *args), 0)):
            yield
            b.runtime(f"__kmpc_end_{name}", *caller)

    def masked(self, b: Builder, number: Value) -> AbstractContextManager[None]:
        is_master = constant_of(number) == 0
        return self._guarded(b, "master") if is_master else self._guarded(b, "masked", number)

    def single(self, b: Builder) -> AbstractContextManager[None]:
        return self._guarded(b, "single")

    @contextmanager
    def critical(self, sweep: Sweep, name: str) -> Iterator[None]:
        b, lock = sweep.b, _lock(sweep, f"{name}.var")
        caller = self._caller(b)
        b.runtime("__kmpc_critical", *caller, lock)
        yield
        b.runtime("__kmpc_end_critical", *caller, lock)


RUNTIMES: dict[str, Runtime] = {"libgomp": Libgomp(), "libomp": Libomp()}
