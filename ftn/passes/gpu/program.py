"""The device's side of a module: which procedures and variables it needs, and under what names."""

import re
from collections.abc import Iterator
from hashlib import blake2b

from ftn.ir.builder import Builder
from ftn.ir.core import Address, Op, Region, walk
from ftn.ir.effects import is_pure_call
from ftn.passes.gpu import crews, library
from ftn.passes.gpu.levels import is_fork
from ftn.passes.gpu.place import QUERIES


def callee_of(op: Op) -> str:
    callee = op.operands[0] if op.name == "fir.call" else None
    return callee.symbol if isinstance(callee, Address) else ""


def _forks(op: Op) -> bool:
    in_block = set(op.attrs.get("members", ())) - {"team"}
    return is_fork(op) or (op.name == "par.scope" and bool(in_block))


def _uses_place(op: Op) -> bool:
    is_parallel = op.name.startswith(("par.", "omp.")) and op.name != "par.scope"
    return is_parallel or callee_of(op).removesuffix("_") in QUERIES


class Program:
    def __init__(self, host: Op) -> None:
        self.device = Op("builtin.module", host.loc, [], (), {"sym_name": "gpu"}, [Region()])
        self.b = Builder(self.device)
        self.functions = {
            op.attrs["sym_name"]: op for op in host.body.ops if op.name == "func.func"
        }
        self.globals: dict[str, Op] = {}
        for op in host.body.ops:
            if op.name == "fir.global" and (
                op.attrs.get("linkage") != "external" or op.attrs["sym_name"] not in self.globals
            ):
                self.globals[op.attrs["sym_name"]] = op
        # No two objects in a program define the same public symbols.
        symbols = (*self.functions.values(), *self.globals.values())
        public = [op.attrs["sym_name"] for op in symbols if op.attrs.get("linkage") != "internal"]
        identity = repr((host.attrs.get("source"), public)).encode()
        self._stamp = blake2b(identity, digest_size=4).hexdigest()
        self.leading_calls: dict[str, Op] = {}  # a call of each procedure that a leader calls

    def public_name(self, name: str, is_own: bool) -> str:
        """One that PTX accepts and the driver can look up."""
        spelt = re.sub(r"\W", "$", name, flags=re.ASCII)
        return f"{spelt}${self._stamp}" if is_own else spelt

    def is_users(self, call: Op) -> bool:
        name = callee_of(call)
        if not name or name in self.functions:
            return bool(name)
        return not library.is_reserved(name) and not is_pure_call(call)

    def _reached(self, call: Op) -> Iterator[Op]:
        """The operations that a call may run in this file, itself included."""
        pending, seen = [call], set()
        while pending:
            for op in walk([pending.pop()]):
                yield op
                name = callee_of(op)
                if name in self.functions and name not in seen:
                    seen.add(name)
                    pending.append(self.functions[name])

    def _is_foreign(self, op: Op) -> bool:
        return self.is_users(op) and callee_of(op) not in self.functions

    def may_ask_place(self, call: Op) -> bool:
        return any(_uses_place(op) or self._is_foreign(op) for op in self._reached(call))

    def may_fork(self, call: Op) -> bool:
        """A recursive procedure does not, since its team's variables exist only once."""
        name = callee_of(call)
        if not self.is_users(call) or "noreturn" in call.attrs:
            return False
        reached = list(self._reached(call))
        is_recursive = any(callee_of(op) == name for op in reached[1:])
        return not is_recursive and any(_forks(op) or self._is_foreign(op) for op in reached)

    def leading_version(self, call: Op) -> Address:
        self.leading_calls.setdefault(callee_of(call), call)
        return Address(callee_of(call) + crews.LEADING)
