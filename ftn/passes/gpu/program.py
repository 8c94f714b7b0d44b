"""The device's side of a module: which procedures and variables it needs, and under what names."""

import re
from hashlib import blake2b
from typing import NamedTuple

from ftn.ir.builder import Builder
from ftn.ir.core import Address, Op, Region, walk
from ftn.ir.dialects import fir, func, par
from ftn.ir.dialects.func import functions_of
from ftn.ir.effects import is_pure_call
from ftn.ir.types import PTR
from ftn.passes.gpu import indirection, library
from ftn.passes.gpu.nesting import without_launches
from ftn.passes.gpu.planning.levels import is_fork
from ftn.passes.gpu.threads.place import QUERIES

# The suffix of a procedure's version that all the threads of a block call together.
SPMD = "$spmd"
# This finds a groupprivate variable, which is in shared memory. So each team must be a block.
TEAM_COPY = "pyf_team_copy"


def callee_of(op: Op) -> str:
    return (op.symbol or "") if isinstance(op, fir.Call) else ""


def _forks(op: Op) -> bool:
    return is_fork(op) or (isinstance(op, par.Scope) and bool(set(op.members) - {"team"}))


def _uses_place(op: Op) -> bool:
    is_parallel = op.name.startswith(("par.", "omp.")) and not isinstance(op, par.Scope)
    return is_parallel or callee_of(op).removesuffix("_") in QUERIES


class _Summary(NamedTuple):
    """Of a procedure's own code. Another file's may do anything."""

    callees: set[str]
    forks: bool
    uses_place: bool
    has_team_copy: bool = False


class Program:
    def __init__(self, host: func.Module) -> None:
        self.device = func.Module(host.loc, [], (), [Region()], sym_name="gpu")
        self.b = Builder(self.device)
        self.functions = {op.sym_name: without_launches(host, op) for op in functions_of(host)}
        self.globals: dict[str, fir.Global] = {}
        for op in host.body.ops:
            if isinstance(op, fir.Global) and (
                op.linkage != "external" or op.sym_name not in self.globals
            ):
                self.globals[op.sym_name] = op
        self.device.targets = indirection.pointer_targets(host, set(self.globals))
        records = (op for name, op in self.globals.items() if indirection.is_type_record(name))
        self.device.types = {op.sym_name: indirection.describe(op) for op in records}
        # No two objects in a program define the same public symbols.
        symbols = (*self.functions.values(), *self.globals.values())
        public = [op.sym_name for op in symbols if op.linkage != "internal"]
        identity = repr((host.source, public)).encode()
        self._stamp = blake2b(identity, digest_size=4).hexdigest()
        self._summaries: dict[str, _Summary] = {}
        self._unknown = _Summary(set(), True, True, host.has_team_copies)
        self.spmd_calls: dict[
            str, fir.Call
        ] = {}  # a call of each procedure that needs that version

    def public_name(self, name: str, is_own: bool) -> str:
        """One that PTX accepts and the driver can look up."""
        spelt = re.sub(r"\W", "$", name, flags=re.ASCII)
        return f"{spelt}${self._stamp}" if is_own else spelt

    @property
    def called_indirectly(self) -> list[str]:
        bound = (each for type in self.device.types.values() for each in type.values())
        names = dict.fromkeys([*self.device.targets, *map(str, bound)])
        return [name for name in names if name in self.functions]

    def is_users(self, call: Op) -> bool:
        name = callee_of(call)
        if not name or name in self.functions:
            return bool(name)
        return not library.is_reserved(name) and not is_pure_call(call)

    def _summary(self, name: str) -> _Summary:
        if name not in self._summaries:
            if name not in self.functions:
                return self._unknown
            ops = list(walk([self.functions[name]]))
            callees = {callee_of(op) for op in ops if self.is_users(op)}
            is_open = any(isinstance(op, fir.Call) and not callee_of(op) for op in ops)
            has_team_copy = TEAM_COPY in map(callee_of, ops)
            has_team_copy |= is_open and self._unknown.has_team_copy
            uses_place = is_open or has_team_copy or any(map(_uses_place, ops))
            summary = _Summary(callees, any(map(_forks, ops)), uses_place, has_team_copy)
            self._summaries[name] = summary
        return self._summaries[name]

    def _reached(self, name: str) -> set[str]:
        """The procedures that it may call, directly or not."""
        found: set[str] = set()
        pending = [name]
        while pending:
            new = self._summary(pending.pop()).callees - found
            found |= new
            pending += new
        return found

    def may_ask_place(self, call: Op) -> bool:
        name = callee_of(call)
        return any(self._summary(each).uses_place for each in (name, *self._reached(name)))

    def uses_team_copy(self, op: Op) -> bool:
        """As far as this file and its modules show."""
        name = callee_of(op)
        if not name:
            return self._unknown.has_team_copy
        reached = (name, *self._reached(name)) if self.is_users(op) else ()
        return name == TEAM_COPY or any(self._summary(each).has_team_copy for each in reached)

    def may_fork(self, call: Op) -> bool:
        """A recursive procedure does not, since its team's variables exist only once."""
        if (
            not isinstance(call, fir.Call)
            or not self.is_users(call)
            or call.noreturn
            or call.sequential
        ):
            return False
        name = callee_of(call)
        reached = self._reached(name)
        return name not in reached and any(self._summary(each).forks for each in (name, *reached))

    def needs_only_arguments(self, call: Op) -> bool:
        """Whether the callee only computes with the numbers that its arguments lead to."""
        name = callee_of(call)
        for each in (name, *self._reached(name)):
            if each not in self.functions or self._summary(each).uses_place:
                return False
            for op in walk([self.functions[each]]):
                is_call = isinstance(op, fir.Call)
                symbols = (x.symbol for x in op.operands[is_call:] if isinstance(x, Address))
                if any(x not in self.globals or not self.globals[x].constant for x in symbols):
                    return False
                if is_call and not (self.is_users(op) or is_pure_call(op)):
                    return False
                if op.name.startswith("device.") or (
                    isinstance(op, fir.Load) and op.result.type is PTR
                ):
                    return False
        return True

    def spmd_version(self, call: fir.Call) -> Address:
        self.spmd_calls.setdefault(callee_of(call), call)
        return Address(callee_of(call) + SPMD)
