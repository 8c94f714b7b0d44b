"""The layout of .mod and .smod files.

The first line identifies the format and holds a digest of the rest. The second is the directory:
the module's names, USE statements and the files it refers to. Each further line is one record,
the module's scope first, which is parsed when something needs it. A record of another module is
never copied, only referred to, so a symbol is one object however it is reached.
"""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Callable
from functools import partial
from typing import Any

from ftn.semantics import names, tree
from ftn.semantics.modules.encoding import Decoder, Encoder, Record
from ftn.support.diagnostics import CompileError
from ftn.support.records import record, value_record
from ftn.support.source import Location

MAGIC = b"pyflang module "
_FORMAT = b"1"


@record
class Module:
    """A module or submodule, wherever it came from."""

    key: str  # `name`, or `ancestor@name`
    path: str
    digest: str
    scope: tree.Scope
    record: Callable[[int], Record]
    requires: int = 0
    intrinsic: bool = False


@value_record
class Dependency:
    key: str
    digest: str
    intrinsic: bool
    directory: str  # where it was, relative to the file that refers to it


# Where each record that is in some file stands.
Addresses = dict[Record, tuple[Module, int]]


def file_name(key: str) -> str:
    return f"{key}.smod" if "@" in key else f"{key}.mod"


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _first_line(digest: str) -> bytes:
    return MAGIC + _FORMAT + b" " + digest.encode()


def is_intact(content: bytes) -> bool:
    first, _, rest = content.partition(b"\n")
    return first == _first_line(digest_of(rest))


def write(
    key: str,
    path: str,
    scope: tree.Scope,
    requires: int,
    addresses: Addresses,
    private: bool,
) -> tuple[Module, bytes]:
    """Encode a module, with its private names if submodules will need them."""
    records: list[Record] = []
    module = Module(key, path, "", scope, records.__getitem__, requires)
    others: dict[Module, int] = {}

    def refer(record: Record) -> int | list[int]:
        if record not in addresses:
            addresses[record] = module, len(records)
            records.append(record)
        owner, index = addresses[record]
        return index if owner is module else [others.setdefault(owner, len(others)), index]

    refer(scope)
    encoder = Encoder(refer)
    kept = sorted(name for name in scope.names if private or names.is_public(scope, name))
    # A private generic or type may still hide a module's of the same name.
    dropped = scope.names.keys() - kept
    forgotten = {n for n in dropped if isinstance(scope.names[n], tree.Variable | tree.Procedure)}
    directory = {
        "names": {name: refer(scope.names[name]) for name in kept},
        "access": {n: public for n, public in scope.access.items() if n not in forgotten},
        "uses": encoder.value(scope.uses),
        "directives": encoder.value(scope.directives),
        "requires": requires,
    }
    lines = [_encode_record(record, encoder) for record in records]  # which grows meanwhile
    directory["dependencies"] = [_describe(other, path) for other in others]
    content = "".join(
        json.dumps(line, separators=(",", ":")) + "\n" for line in [directory, *lines]
    ).encode()
    module.digest = digest_of(content)
    return module, _first_line(module.digest) + b"\n" + content


def _encode_record(record: Record, encoder: Encoder) -> dict[str, Any]:
    if isinstance(record, tree.Variable) and record.link_name and not record.parameter:
        # Only the module's own object file holds the initial value.
        init, record.init = record.init, None
        encoded = encoder.fields(record)
        record.init = init
        return encoded
    return encoder.fields(record)


def _describe(other: Module, path: str) -> list[Any]:
    here, there = (os.path.dirname(os.path.abspath(p)) for p in (path, other.path))
    directory = "" if other.intrinsic else os.path.relpath(there, here)
    return [other.key, other.digest, other.intrinsic, directory]


class Reader:
    """One module file, of which `module` decodes what is asked for."""

    def __init__(
        self,
        key: str,
        path: str,
        content: bytes,
        loc: Location,
        addresses: Addresses,
        find: Callable[[Dependency], Module],
    ) -> None:
        self._addresses = addresses
        self._unusable = CompileError(
            loc,
            f"'{path}' is damaged or was written by another version of pyflang; "
            f"recompile the source of '{key}'",
        )
        if not is_intact(content):
            raise self._unusable
        first, directory_line, *self._lines = content.splitlines()
        digest = first.split()[-1].decode()
        directory = json.loads(directory_line)
        self._others = [find(Dependency(*row)) for row in directory["dependencies"]]
        self._records: dict[int, Record] = {}
        self._decoder = Decoder(self._follow, loc)

        scope = self._records[0] = object.__new__(tree.Scope)
        self.module = Module(key, path, digest, scope, self._record, directory["requires"])
        self._fill(scope, 0, json.loads(self._lines[0]))
        scope.access = directory["access"]
        scope.uses = self._decoder.value(directory["uses"])
        scope.directives = self._decoder.value(directory["directives"])
        for name, reference in directory["names"].items():
            scope.pending[name] = partial(self._load_name, name, reference)

    def _load_name(self, name: str, reference: int | list[int]) -> None:
        symbol = self._follow(reference)
        assert isinstance(symbol, tree.Symbol)
        self.module.scope.names[name] = symbol

    def _follow(self, reference: int | list[int]) -> Record:
        if isinstance(reference, int):
            return self._record(reference)
        return self._others[reference[0]].record(reference[1])

    def _record(self, index: int) -> Record:
        if index not in self._records:
            encoded = json.loads(self._lines[index])
            self._records[index] = blank = self._decoder.blank(encoded)
            if "origin" in encoded and encoded["@"] == "DerivedType":
                self._records[index] = self._only_instance(blank, encoded)
            if self._records[index] is blank:
                self._fill(blank, index, encoded)
        return self._records[index]

    def _only_instance(self, blank: tree.DerivedType, encoded: dict[str, Any]) -> tree.DerivedType:
        """Modules that know nothing of each other may each hold one instance of a template."""
        origin = self._decoder.value(encoded["origin"])
        arguments = self._decoder.value(encoded.get("arguments", {"dict": []}))
        key = tuple(each.value for each in arguments.values())
        return tree.instances_of(origin).setdefault(key, blank)

    def _fill(self, record: Record, index: int, encoded: dict[str, Any]) -> None:
        self._addresses[record] = self.module, index
        try:
            self._decoder.fill(record, encoded)
        except (
            AttributeError,
            ImportError,
            LookupError,
            TypeError,
            ValueError,
        ) as error:
            raise self._unusable from error
