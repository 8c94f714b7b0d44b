"""Program units, derived types, interface blocks and enumerations, and what each may hold."""

from ftn.parser import tree
from ftn.parser.blocks import structures
from ftn.parser.blocks.nesting import Frame, Nesting
from ftn.parser.syntax import markers
from ftn.support.diagnostics import CompileError

DATA_UNITS = ("module", "submodule", "block data")
UNIT_KEYWORDS = (*DATA_UNITS, "program", "subroutine", "function", "procedure")
_STRUCTURED = ("structure", "union", "map")


def begin(nesting: Nesting, opening: markers.Opening) -> None:
    node = opening.construct
    if opening.keyword in _STRUCTURED:
        structures.begin(nesting, opening)
        return
    if isinstance(node, tree.Unit):
        _place_unit(nesting, node, opening)
        if nesting.early_routine and isinstance(node, tree.Subprogram):
            node.specification.append(nesting.early_routine)
        nesting.early_routine = None
        body = None if opening.keyword in DATA_UNITS else node.body
        nesting.push(Frame(opening.keyword, node, opening.loc, body, node.name))
        return
    assert isinstance(node, (tree.DerivedType, tree.Interface, tree.Enum))
    with nesting.diagnostics.recovering():
        nesting.declare(node)
    name = None if opening.keyword == "enum" else node.name
    nesting.push(Frame(opening.keyword, node, opening.loc, None, name.name if name else None))


def _place_unit(nesting: Nesting, unit: tree.Unit, opening: markers.Opening) -> None:
    if nesting.frames and isinstance(unit, tree.Subprogram):
        top = nesting.frames[-1]
        if isinstance(top.node, tree.Interface):
            top.node.bodies.append(unit)
            return
        if isinstance(top.node, tree.Unit) and top.after_contains:
            top.node.contains.append(unit)
            return
        if top.damaged:
            return
        frames = nesting.within_unit()
        host = frames[-1]
        if len(frames) == 1:
            missing = "CONTAINS" if host.keyword in DATA_UNITS else "CONTAINS or END"
            message = f"expected {missing} before this {opening.keyword}"
            nesting.diagnostics.error(opening.loc, message)
        nesting.unwind_to(host, opening.loc)
        host.after_contains = host.damaged = True
        return
    if nesting.frames:
        nesting.unwind_to(None, opening.loc)
    nesting.units.append(unit)


def take(nesting: Nesting, statement: tree.Stmt) -> bool:
    """Place the statement if it belongs to, or divides, an open definition."""
    frame = nesting.top(statement.loc)
    node = frame.node
    if isinstance(statement, markers.Contains):
        _contains(nesting, statement)
    elif frame.keyword in _STRUCTURED:
        structures.add_member(nesting, frame, statement)
    elif frame.damaged and frame.keyword in ("type", "interface", "enum", "enumeration type"):
        pass
    elif isinstance(node, tree.DerivedType):
        _add_member(frame, node, statement)
    elif isinstance(node, tree.Interface):
        node.procedures += _specifics(statement)
    elif isinstance(statement, tree.Enum):
        if not isinstance(node, tree.Enum):
            raise CompileError(statement.loc, "ENUMERATOR belongs in an ENUM")
        if frame.keyword != "enum" and (valued := [e for e in statement.enumerators if e.init]):
            raise CompileError(valued[0].loc, "an enumeration type's enumerators take no values")
        node.enumerators += statement.enumerators
    elif isinstance(statement, markers.ModuleProcedure):
        name, *others = statement.names
        if others or not frame.after_contains:
            raise CompileError(statement.loc, "this MODULE PROCEDURE belongs in an INTERFACE")
        unit = tree.Subprogram(name.loc, name.name, "procedure", [], ["module"])
        begin(nesting, markers.Opening(statement.loc, "procedure", unit))
    elif isinstance(statement, tree.Final):
        raise CompileError(statement.loc, "FINAL belongs in a type, after CONTAINS")
    else:
        return False
    return True


def _contains(nesting: Nesting, statement: tree.Stmt) -> None:
    frame = nesting.frames[-1]
    if frame.keyword != "type":
        frame = nesting.within_unit()[-1]
        nesting.unwind_to(frame, statement.loc)
    if frame.after_contains or frame.keyword == "block data":
        raise CompileError(statement.loc, f"unexpected CONTAINS in {frame.describe()}")
    frame.after_contains = True
    frame.body = None


def _add_member(frame: Frame, type: tree.DerivedType, statement: tree.Stmt) -> None:
    match statement, frame.after_contains:
        case (
            (tree.ProcedureDeclaration(), _)
            | (tree.Declaration(entities=[], attributes=[tree.Attribute(name="private")]), _)
            | (tree.Declaration(entities=[], attributes=[tree.Attribute(name="sequence")]), False)
            | (tree.Declaration(type=tree.TypeSpec()), False)
            | (tree.Generic() | tree.Final(), True)
        ):
            (type.bindings if frame.after_contains else type.components).append(statement)
        case _:
            wanted = "a type-bound procedure" if frame.after_contains else "a component"
            raise CompileError(statement.loc, f"expected {wanted} or END TYPE")


def _specifics(statement: tree.Stmt) -> list[tree.Name]:
    match statement:
        case markers.ModuleProcedure(names=names):
            return names
        case tree.ProcedureDeclaration(interface=None, attributes=[], entities=entities):
            return [tree.Name(entity.loc, entity.name) for entity in entities]
    raise CompileError(statement.loc, "expected a procedure or END INTERFACE")
