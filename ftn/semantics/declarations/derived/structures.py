"""DEC's structures: SEQUENCE types whose fields may overlap, with names apart from all others."""

from collections.abc import Iterator

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.declarations.objects import data, initializers
from ftn.semantics.declarations.part import Part, redeclared
from ftn.semantics.fold.constants import check_size
from ftn.semantics.tree import DerivedType, Variable
from ftn.support.diagnostics import CompileError


def declare(derived: DerivedType, part: Part) -> None:
    """Under `/name/`. A module offers the plain name too, for ONLY, if nothing else has it."""
    derived.is_structure = derived.sequence = True
    name, names = derived.name, part.scope.names
    if (earlier := names.setdefault(f"/{name}/", derived)) is not derived:
        raise redeclared(name, derived.loc, earlier.loc)

    def offer() -> None:
        if name not in part.declared and part.ctx.peek(name) is None:
            names[name] = derived

    if part.scope.kind is tree.ScopeKind.MODULE:
        part.when_named.append(offer)


def fields(items: list[syntax.Stmt]) -> Iterator[syntax.Stmt]:
    """The declarations, those in unions among them."""
    for item in items:
        if isinstance(item, syntax.Union):
            for members in item.maps:
                yield from fields(members)
        else:
            yield item


def initialize(field: Variable, values: list[syntax.DataValue], ctx: Context) -> None:
    """`integer n(3) /1, 2*0/`."""
    shape = tree.declared_shape(field)
    count = tree.element_count(shape)
    runs = list(data.repeated_values(values, ctx))
    if count != sum(repeat for repeat, _ in runs) or field.pointer or field.allocatable:
        raise CompileError(field.loc, f"'{field.name}' needs one value for each of its elements")
    constants = [initializers.fit(data.scalar(node, ctx), field.type, ctx) for _, node in runs]
    if len(constants) == 1:
        field.init = constants[0]
        return
    check_size(count, True, field.loc)
    pairs = zip(constants, runs, strict=True)
    elements = [constant.value for constant, (repeat, _) in pairs for _ in range(repeat)]
    field.init = tree.Constant(field.loc, field.type, shape, elements)


def lay_out(derived: DerivedType, items: list[syntax.Stmt]) -> None:
    """As C lays out a structure with unions of structures in it."""
    _, derived.size, derived.alignment = _placed(items, iter(derived.components))


def _placed(
    items: list[syntax.Stmt], supply: Iterator[Variable]
) -> tuple[list[Variable], int, int]:
    """The fields, with offsets from the first; their size; and their alignment."""
    placed: list[Variable] = []
    end, strictest = 0, 1
    for item in items:
        if isinstance(item, syntax.Union):
            blocks = [_overlaid(item, supply)]
        else:
            assert isinstance(item, syntax.Declaration)
            own = [next(supply) for _ in item.entities]
            blocks = [([f], tree.storage_size(f) or 0, tree.storage_alignment(f)) for f in own]
        for members, size, alignment in blocks:
            end += -end % alignment
            for member in members:
                member.offset += end
            placed += members
            end, strictest = end + size, max(strictest, alignment)
    return placed, end + -end % strictest, strictest


def _overlaid(union: syntax.Union, supply: Iterator[Variable]) -> tuple[list[Variable], int, int]:
    maps = [_placed(members, supply) for members in union.maps]
    members = [member for each, _, _ in maps for member in each]
    for member in members:
        inner = tree.owned_components(member.type.derived) if member.type.derived else ()
        if any(each.allocatable for each in (member, *inner)):
            raise CompileError(member.loc, f"'{member.name}' is in a union, so cannot own storage")
        member.equivalenced = True
    size = max((size for _, size, _ in maps), default=0)
    alignment = max((alignment for _, _, alignment in maps), default=1)
    return members, size + -size % alignment, alignment
