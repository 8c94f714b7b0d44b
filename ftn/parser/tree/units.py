"""Program units, procedures and interface blocks."""

from dataclasses import field

from ftn.parser.tree.base import Expr, Node, Stmt
from ftn.parser.tree.declarations import Attribute
from ftn.parser.tree.expressions import Name, TypeSpec
from ftn.support.records import record


@record
class Unit(Node):
    """`loc` is the name, or the first statement when there is none.

    `specification` runs to the last declaration. An Assignment in it can only be a statement
    function. Those that follow the last declaration lead `body`, and semantics tells them from
    assignments to array elements.

    Wherever they were written, Data, Namelist and declarative directives are in `specification`,
    and Format and Entry are in `body`.
    """

    name: str
    specification: list[Stmt] = field(default_factory=list, kw_only=True)
    body: list[Stmt] = field(default_factory=list, kw_only=True)
    contains: "list[Subprogram]" = field(default_factory=list, kw_only=True)
    end: Node | None = field(default=None, kw_only=True)


@record
class MainProgram(Unit):
    """The name is empty without a PROGRAM statement."""


@record
class Module(Unit):
    """A module."""


@record
class Submodule(Unit):
    """`submodule (ancestor:parent) name`."""

    ancestor: Name
    parent: Name | None


@record
class BlockData(Unit):
    """The name may be empty."""


@record
class CudaPrefix(Node):
    """`attributes(...)`, `launch_bounds(...)` or `cluster_dims(...)`."""

    name: str
    args: list[Expr]


@record
class Subprogram(Unit):
    """`kind` is subroutine, function or, for `module procedure name`, procedure.

    `prefixes` holds pure, simple, impure, elemental, recursive, non_recursive and module. The
    dummy of an alternate return is named `*`.
    """

    kind: str
    dummies: list[Name]
    prefixes: list[str]
    type: TypeSpec | None = None
    result: Name | None = None
    bind: Attribute | None = None
    cuda: list[CudaPrefix] = field(default_factory=list)
    inlining: str | None = None  # advice: often, always or never


@record
class Entry(Stmt):
    """`entry name(dummies) result(result) bind(c)`."""

    name: Name
    dummies: list[Name]
    result: Name | None = None
    bind: Attribute | None = None


@record
class Interface(Stmt):
    """`name` is the generic specification; `procedures` come from `[module] procedure` lines."""

    name: Name | None
    abstract: bool
    bodies: list[Subprogram]
    procedures: list[Name]


@record
class Program(Node):
    """One source file. `files` lists it and everything that it included."""

    units: list[Unit]
    files: list[str]
