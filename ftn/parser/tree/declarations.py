"""Statements of a specification part."""

from ftn.parser.tree.base import Expr, Node, Stmt
from ftn.parser.tree.expressions import Name, TypeSpec
from ftn.support.records import record


@record
class ArraySpec(Node):
    """Each dimension is (lower, upper): `n` is (None, n), `:` (None, None), `2:` (2, None) and
    `*` (None, Star). Assumed rank, `(..)`, has no dimensions."""

    dimensions: list[tuple[Expr | None, Expr | None]]
    rank: Expr | None = None  # `rank(n)` has this in their place


@record
class Attribute(Node):
    """`name` is the keyword, as in `allocatable` or `non_overridable`.

    `word` is in, out or inout for intent; the name in `pass(x)` or `extends(t)`. `shape` belongs
    to dimension or codimension, and `value` is the `name=` of bind.
    """

    name: str
    word: str | None = None
    shape: ArraySpec | None = None
    value: Expr | None = None


@record
class Entity(Node):
    """`name(shape)*length = init`, `name => init` (`points`) or the old `name /data/`.

    In attribute statements `name` may be a generic specification (see Name) or a block, `/c/`.
    """

    name: str
    shape: ArraySpec | None = None
    length: Expr | None = None
    init: Expr | None = None
    points: bool = False
    data: "list[DataValue] | None" = None
    coshape: ArraySpec | None = None


@record
class Declaration(Stmt):
    """A type declaration or, with no type, an attribute statement.

    `parameter (n = 1)` has the attribute and an `init`; `dimension a(3)` has no attribute, only
    the entity's shape. A bare `save`, `private`, `public` or `sequence` has no entities.
    """

    type: TypeSpec | None
    attributes: list[Attribute]
    entities: list[Entity]


@record
class ProcedureDeclaration(Stmt):
    """`procedure(interface), attributes :: entities`, for entities, components and bindings
    (where `a => b` has `init` Name b)."""

    interface: Name | TypeSpec | None
    attributes: list[Attribute]
    entities: list[Entity]


@record
class Generic(Stmt):
    """`generic, attributes :: name => specifics`, in a type or a specification part."""

    attributes: list[Attribute]
    name: Name
    specifics: list[Name]


@record
class Final(Stmt):
    """`final :: names`."""

    names: list[Name]


@record
class DerivedType(Stmt):
    """`components` holds Declaration (bare private and sequence too) and ProcedureDeclaration;
    `bindings` holds ProcedureDeclaration, Generic, Final and a bare private Declaration."""

    name: Name
    attributes: list[Attribute]
    components: list[Stmt]
    bindings: list[Stmt]
    parameters: list[Name] | None = None
    is_structure: bool = False  # DEC's, whose components may include a Union


@record
class Union(Stmt):
    """The components of each MAP, which all start at one place."""

    maps: list[list[Stmt]]


@record
class Enum(Stmt):
    """`enum, bind(c) :: name` or `enumeration type, attributes :: name`, with its enumerators."""

    enumerators: list[Entity]
    name: Name | None = None
    attributes: list[Attribute] | None = None  # None for an ENUM


@record
class UseItem(Node):
    """`local => remote`; both are the same without a rename. They may be generic, as in Name."""

    local: str
    remote: str


@record
class Use(Stmt):
    """`nature` is intrinsic, non_intrinsic or None."""

    module: Name
    nature: str | None
    only: bool
    items: list[UseItem]


@record
class Import(Stmt):
    """`mode` is only, none, all or None."""

    mode: str | None
    names: list[Name]


@record
class ImplicitNone(Stmt):
    """A plain `implicit none` sets `types` alone."""

    types: bool
    externals: bool


@record
class Implicit(Stmt):
    """Each rule is a type and the letters it is for, with ranges written out."""

    rules: list[tuple[TypeSpec, str]]


@record
class Common(Stmt):
    """The blank block's name is empty."""

    blocks: list[tuple[Name, list[Entity]]]


@record
class Equivalence(Stmt):
    """`equivalence (a, b(1)), ...`."""

    sets: list[list[Expr]]


@record
class Namelist(Stmt):
    """`namelist /group/ names ...`."""

    groups: list[tuple[Name, list[Name]]]


@record
class DataValue(Node):
    """`repeat*value`."""

    repeat: Expr | None
    value: Expr


@record
class Data(Stmt):
    """Each set is objects (designators and ImpliedDo) and their values."""

    sets: list[tuple[list[Expr], list[DataValue]]]


@record
class CrayPointer(Stmt):
    """`pointer (pointer, pointee(shape)), ...`."""

    pairs: list[tuple[Name, Entity]]


@record
class CompilerAttributes(Stmt):
    """`!GCC$ ATTRIBUTES attributes :: names`."""

    attributes: list[str]
    names: list[Name]


# CUDA Fortran's attributes that say in which memory a variable lies.
RESIDENCES = ("device", "managed", "unified", "pinned", "constant", "shared", "texture")


@record
class IgnoreChecks(Stmt):
    """`!dir$ ignore_tkr (letters) name, ...`."""

    items: list[tuple[str, Name]]
