"""Which standard brought each constant and type of the intrinsic modules."""

from collections.abc import Iterator

from ftn.parser import tree as syntax
from ftn.semantics import names, tree
from ftn.semantics.declarations.part import Part
from ftn.support.source import Location

_MODULES = ("iso_fortran_env", "iso_c_binding")
_LATER = {
    2008: """
        atomic_int_kind atomic_logical_kind character_kinds int8 int16 int32 int64 integer_kinds
        iostat_inquire_internal_unit lock_type logical_kinds real32 real64 real128 real_kinds
        stat_locked stat_locked_other_image stat_stopped_image stat_unlocked""",
    2018: """
        c_ptrdiff_t current_team event_type initial_team parent_team stat_failed_image
        stat_unlocked_failed_image team_type""",
    2023: "logical8 logical16 logical32 logical64 notify_type real16",
}
_SINCE = {name: year for year, words in _LATER.items() for name in words.split()}
_EXTENSIONS = ("uint", "c_uint", "c_unsigned")


def features(part: Part) -> Iterator[tuple[Location, str, int | None]]:
    """Where a unit first mentions each that Fortran 2003 lacks."""
    assert part.unit is not None
    first: dict[str, Location] = {}
    statements = [part.unit.specification, part.unit.body]
    for node in syntax.walk(statements, opaque=(syntax.Subprogram,)):
        if isinstance(node, syntax.UseItem):
            first.setdefault(node.local, node.loc)
        elif isinstance(node, syntax.Name):
            first.setdefault(node.name, node.loc)
    for name, loc in first.items():
        meanings = (part.ctx.use_resolver.in_scope(each, name) for each in names.hosts(part.scope))
        symbol = next(filter(None, meanings), None)
        if isinstance(symbol, tree.Variable | tree.DerivedType) and _is_intrinsic(symbol):
            name = symbol.name
            if name in _SINCE:
                yield loc, name.upper(), _SINCE[name]
            elif name.startswith(_EXTENSIONS) or "128" in name:
                yield loc, name.upper(), None


def _is_intrinsic(symbol: tree.Symbol) -> bool:
    return symbol.scope is not None and symbol.scope.name in _MODULES
