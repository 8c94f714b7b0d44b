"""The typed form of an I/O statement."""

from dataclasses import field
from enum import IntEnum

from ftn.semantics import tree
from ftn.support.records import record

Item = tree.Expr | tree.ImpliedDo


class Style(IntEnum):
    """The values are the runtime's."""

    UNFORMATTED = 0
    FORMATTED = 1
    LIST = 2
    NAMELIST = 3


@record
class DefinedIO(tree.Node):
    """The procedure that transfers a derived type: a slot of its bindings, or a reference."""

    procedure: int | tree.Expr
    takes_class: bool


@record
class InputOutput(tree.Stmt):
    """`action` is the statement's keyword, or "iolength" for an inquiry by output list."""

    action: str
    unit: tree.Expr | None = None  # an integer, `*` included, or an internal file
    inputs: dict[str, tree.Expr] = field(default_factory=dict)  # by specifier
    results: dict[str, tree.Expr] = field(default_factory=dict)  # IOSTAT= and IOMSG= among them
    branches: dict[str, tree.Goto] = field(default_factory=dict)  # ERR=, END= and EOR=
    style: Style = Style.UNFORMATTED
    # The text of a format, or a namelist group's name; with `assigned`, the variable of an ASSIGN.
    format: tree.Expr | None = None
    assigned: dict[int, str] = field(default_factory=dict)
    format_values: list[tree.Expr] = field(default_factory=list)  # of `<0>`, `<1>` in its text
    record_length: tree.Expr | None = None  # of ENCODE and DECODE, whose file has any type
    items: list[Item] = field(default_factory=list)  # for a namelist, its variables
    member_names: list[str] = field(default_factory=list)
    defined: dict[tree.DerivedType, DefinedIO] = field(default_factory=dict)

    @property
    def internal_file(self) -> tree.Expr | None:
        is_text = self.unit is not None and self.unit.type.category is tree.Category.CHARACTER
        return self.unit if is_text or self.record_length else None
