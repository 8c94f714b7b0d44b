"""What names stand for. A symbol is one object, under whatever names USE gives it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import field
from enum import Enum
from typing import TYPE_CHECKING, Any, Literal

from ftn.semantics.tree.types import ArraySpec, Type
from ftn.support.records import record
from ftn.support.source import Location

if TYPE_CHECKING:
    from ftn.parser import tree as syntax
    from ftn.semantics.tree.exports import ExportTable
    from ftn.semantics.tree.expressions import Expr
    from ftn.semantics.tree.statements import Stmt


class ScopeKind(Enum):
    MODULE = "module"
    SUBMODULE = "submodule"
    PROGRAM = "program"
    BLOCK_DATA = "block data"
    PROCEDURE = "procedure"
    INTERFACE = "interface body"
    BLOCK = "block"
    CONSTRUCT = "construct"  # associate names, and the indices of FORALL and implied DO


# These are inside the executable part of another scope.
INNER_SCOPES = (ScopeKind.BLOCK, ScopeKind.CONSTRUCT)


@record
class Scope:
    kind: ScopeKind
    name: str
    parent: Scope | None = None
    names: dict[str, Symbol] = field(default_factory=dict)
    # The variables it owns, dummies and result included, each after those its bounds mention.
    variables: list[Variable] = field(default_factory=list)
    commons: dict[str, CommonBlock] = field(default_factory=dict)
    procedure: Procedure | None = None  # the one whose scope this is
    # Declarative directives that do something on entry to the scope.
    directives: list[Stmt] = field(default_factory=list)
    # The rest serves `Context.lookup`, the only sound way to find a name: `names` holds neither
    # what USE makes accessible nor what has yet to be analyzed.
    uses: list[Use] = field(default_factory=list)
    pending: dict[str, Callable[[], None]] = field(default_factory=dict)  # each fills in its name
    found: dict[str, Symbol | None] = field(default_factory=dict)  # what `uses` were seen to give
    imports: set[str] | None = None  # the host's names that it sees; None is all
    implicit: dict[str, Type | None] = field(default_factory=dict)  # by letter, over the host's
    implicit_externals: bool = True
    access: dict[str, bool] = field(default_factory=dict)  # whether each name is public
    public_by_default: bool = True
    save_all: bool = False
    loc: Location | None = None  # of a module in this file


@record
class Use:
    """What all of a scope's USE statements for one module say together."""

    module: Scope
    everything: bool = False  # one of them has no ONLY
    listed: dict[str, list[str]] = field(default_factory=dict)  # the module's names, by local name
    renamed: set[str] = field(default_factory=set)  # the module's names that `everything` omits


@record
class Symbol:
    name: str
    loc: Location
    scope: Scope | None = field(default=None, kw_only=True)  # where it was declared
    # What directives say about it: plain data, symbols and trees, fit for .mod files. The keys:
    # device        how a variable is on the device, or a procedure's level there
    # routine, bind what OpenACC's `routine` says
    # reassociated  some kernel changes the descriptor
    # alignment     from OpenMP's `allocate`
    # variants      from `declare variant`
    # constructs    of a variant, the constructs that select it
    # summary       what other files know of a procedure's effects
    # cobounds      an automatic array whose bounds are those cobounds that are not constant
    # inlining      what `!dir$ attributes` advises: often, always or never
    # escapes       an internal procedure is passed or pointed to
    # sized         the program chooses this deferred-length string's length before it fills it
    # varies_in     of a component whose place or size length parameters decide, its type
    # unchecked     of a Generic that USE has merged: its specifics have yet to be compared
    marks: dict[str, Any] = field(default_factory=dict, kw_only=True)
    # Of a type or procedure that is known by name only so far: see `Context.complete`.
    pending: Callable[[], None] | None = field(default=None, kw_only=True)
    erroneous: bool = field(default=False, kw_only=True)  # so nothing more is said about it
    unusable: str | None = field(default=None, kw_only=True)  # the error that a reference gets


@record
class DataItem:
    """What DATA puts at a byte offset of a variable: `count` adjacent copies of a scalar."""

    offset: int
    value: Expr
    count: int = 1


@record
class Variable(Symbol):
    """A data object, named constant, component, dummy procedure or procedure pointer."""

    type: Type
    array: ArraySpec | None = None
    intent: Literal["in", "out", "inout"] | None = None
    dummy: bool = False
    result: bool = False
    parameter: bool = False
    allocatable: bool = False
    pointer: bool = False
    target: bool = False
    optional: bool = False
    value: bool = False
    contiguous: bool = False
    volatile: bool = False
    asynchronous: bool = False
    protected: bool = False
    private: bool = False  # of a component
    save: bool = False  # explicitly or by initialization; not set just for being a module's
    threadprivate: bool = False  # set on every member of a threadprivate common block too
    no_arg_check: bool = False
    type_parameter: bool = False  # the component that holds a length parameter
    ignored: str = ""  # the letters of `ignore_tkr`: what its actual argument need not match
    residence: str | None = None  # in CUDA Fortran: device, managed, pinned, constant or shared
    # Initializer, default initialization or a named constant's value, converted to `type` and its
    # length: a Constant (a scalar one may stand for a whole array), Null, or a pointer's target.
    init: Expr | None = None
    data: list[DataItem] = field(default_factory=list)
    link_name: str | None = None  # of a module or BIND(C) variable
    storage: CommonBlock | None = None
    # In bytes, within `storage` or the derived type; -1 if the lengths of an open type decide.
    offset: int = 0
    equivalenced: bool = False
    cray_pointer: Variable | None = None  # of a Cray pointee
    selector: Expr | None = None  # of an associate name
    coshape: ArraySpec | None = None  # of a coarray; its form is deferred or assumed-size
    passed_object: int | None = None  # of a procedure component: which dummy; None is NOPASS

    @property
    def rank(self) -> int:
        return len(self.array.lower) if self.array else 0

    @property
    def corank(self) -> int:
        return len(self.coshape.lower) if self.coshape else 0


@record
class CommonBlock(Symbol):
    """Storage that variables share: a common block as one scope sees it, or an EQUIVALENCE set."""

    members: list[Variable] = field(default_factory=list)
    size: int = 0
    link_name: str | None = None  # None for an equivalence set that is local to a procedure
    is_common: bool = True


@record
class Procedure(Symbol):
    """A procedure or just its interface. Of an implicit interface only `result` is known."""

    link_name: str = ""
    dummies: list[Variable] = field(default_factory=list)  # less the `*` ones
    result: Variable | None = None
    explicit: bool = True
    alternate_returns: int = 0
    elemental: bool = False
    pure: bool = False
    simple: bool = False  # pure, and using no variables but its own
    recursive: bool = False
    bind_c: bool = False
    abstract: bool = False
    is_main: bool = False
    # CUDA Fortran's `attributes(...)`: global, grid_global, device, or both for `host, device`.
    execution: str | None = None
    launch_bounds: list[int] = field(default_factory=list)
    gfortran_abi: bool = False  # compiled by gfortran, with conventions that differ from ours
    separate: bool = False  # an interface body with the MODULE prefix
    # Made by the compiler, in every object that needs it: a wrapper of an intrinsic, say.
    generated: bool = False
    host: Procedure | None = None  # of an internal procedure
    inner: Scope | None = None  # ENTRY points share their subprogram's
    body: list[Stmt] | None = None  # of one defined in this file, ENTRY points apart
    internals: list[Procedure] = field(default_factory=list)
    entries: list[Procedure] = field(default_factory=list)
    summary: object = None  # where `analysis.summaries` keeps its answer


@record
class Generic(Symbol):
    """Named `swap`, `operator(+)`, `operator(==)`, `assignment(=)` or `write(formatted)`."""

    specifics: list[Procedure | Variable] = field(default_factory=list)
    derived: DerivedType | None = None  # the type that has the same name


@record
class Binding:
    name: str
    procedure: Procedure  # of a deferred binding, its interface
    slot: int  # an overriding binding keeps its parent's
    passed_object: int | None  # which dummy; None is NOPASS
    deferred: bool = False
    overridable: bool = True
    private: bool = False


@record
class Template:
    """The definition of a parameterized type, which is analyzed anew for each instance."""

    definition: syntax.DerivedType
    environment: dict[str, Symbol]  # what the names in it mean, where it stands


@record
class DerivedType(Symbol):
    """The name of a parameterized type stands for its `template`, and objects have instances.

    There is one instance for each set of kinds. If the type has length parameters, that instance
    is *open*: objects hold their lengths as components, and only run time knows their layout.
    Constant lengths give a further instance, with the same layout, that is like any plain type.
    """

    link_name: str = ""  # unique in the program, and free of any one file's details
    parent: DerivedType | None = None
    # In storage order. An extension starts with its parent component, holding what it inherits.
    components: list[Variable] = field(default_factory=list)
    bindings: dict[str, Binding] = field(default_factory=dict)  # inherited ones too
    generics: dict[str, list[str]] = field(default_factory=dict)  # names of bindings; inherited too
    private_generics: set[str] = field(default_factory=set)  # its own only
    finalizers: list[Procedure] = field(default_factory=list)  # its own only
    abstract: bool = False
    sequence: bool = False
    bind_c: bool = False
    is_structure: bool = False  # DEC's. The components of its unions are `equivalenced`.
    size: int = 0
    alignment: int = 1
    template: Template | None = None
    # An enumeration type and a named ENUM are structures of one integer. The first counts from 1.
    enumeration: Literal["ordinal", "interoperable"] | None = None
    enumerators: int = 0  # how many the first has
    # The rest are of an instance.
    origin: DerivedType | None = None  # what has its template
    arguments: dict[str, Expr] = field(default_factory=dict)  # the constants, kinds first
    length_parameters: list[Variable] = field(default_factory=list)  # inherited ones first
    opened: DerivedType | None = None  # the open instance, if this one has constant lengths

    @property
    def is_open(self) -> bool:
        return bool(self.length_parameters) and self.opened is None

    @property
    def identity(self) -> DerivedType:
        """The same for all that are of one type and kinds, whatever their lengths."""
        return self.opened or self

    @property
    def spelling(self) -> str:
        values = (f"{name}={getattr(value, 'value', '')}" for name, value in self.arguments.items())
        return f"{self.name}({', '.join(values)})" if self.arguments else self.name


@record
class Namelist(Symbol):
    members: list[tuple[str, Variable]] = field(default_factory=list)  # under their local names


@record
class IntrinsicName(Symbol):
    """An intrinsic procedure that an INTRINSIC statement or an intrinsic module names."""


@record
class Unit:
    """One source file, analyzed."""

    path: str
    # Every definition that is not internal: main program, external, module and generated ones.
    procedures: list[Procedure] = field(default_factory=list)
    static_scopes: list[Scope] = field(default_factory=list)  # modules, submodules, BLOCK DATA
    requires: int = 0  # the flags of `omp.requires`
    has_device_code: bool = False  # kernels, here or in other files, may call its procedures
    module_files: dict[str, bytes] = field(default_factory=dict)
    exports: ExportTable | None = None  # the glue for another language
