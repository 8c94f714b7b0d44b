"""DEC's STRUCTURE, UNION and MAP. A nested structure becomes a type beside the outer one."""

from ftn.parser import tree
from ftn.parser.blocks.nesting import Frame, Nesting
from ftn.parser.syntax import markers
from ftn.support.diagnostics import CompileError


def begin(nesting: Nesting, opening: markers.Opening) -> None:
    node, word = opening.construct, opening.keyword
    outer = nesting.top(opening.loc)
    holder = outer.node if outer.keyword in ("structure", "map") else None
    frame = Frame(word, tree.Node(opening.loc), opening.loc, None, damaged=True)
    with nesting.diagnostics.recovering():
        if outer.damaged and not isinstance(outer.node, tree.Unit):
            pass
        elif isinstance(node, tree.Union):
            if not isinstance(holder, tree.DerivedType):
                raise CompileError(node.loc, "UNION belongs in a STRUCTURE or a MAP")
            holder.components.append(node)
            frame.node, frame.damaged = node, False
        elif word == "map":
            if not isinstance(outer.node, tree.Union):
                raise CompileError(node.loc, "MAP belongs in a UNION")
            name = tree.Name(node.loc, _name_of_structure(nesting))
            frame.node, frame.damaged = tree.DerivedType(node.loc, name, [], [], []), False
            outer.node.maps.append(frame.node.components)
        else:
            assert isinstance(node, markers.Structure)
            frame.node, frame.damaged = _define(nesting, node, holder), False
    nesting.push(frame)


def _name_of_structure(nesting: Nesting) -> str:
    nodes = (frame.node for frame in reversed(nesting.frames))
    return next(node.name.name for node in nodes if isinstance(node, tree.DerivedType))


def _define(nesting: Nesting, node: markers.Structure, holder: tree.Node | None) -> tree.Node:
    loc = node.loc
    nesting.diagnostics.nonstandard(loc, "STRUCTURE")
    if not isinstance(holder, tree.DerivedType):
        if node.name is None or node.fields:
            raise CompileError(loc, "an outermost structure is written 'structure /name/'")
        definition = tree.DerivedType(loc, node.name, [], [], [], is_structure=True)
        nesting.declare(definition)
        return definition
    if not node.fields:
        raise CompileError(loc, "a structure inside another needs the names of its fields")
    field = node.fields[0].name.replace("%fill", f"fill{loc.line}")
    name = node.name or tree.Name(loc, f"{holder.name.name}${field}")
    definition = tree.DerivedType(loc, name, [], [], [], is_structure=True)
    nesting.scope(loc).specification.append(definition)
    type = tree.TypeSpec(loc, "type", derived=name.name)
    holder.components.append(tree.Declaration(loc, type, [], node.fields))
    return definition


def add_member(nesting: Nesting, frame: Frame, statement: tree.Stmt) -> None:
    match frame.node, statement:
        case _ if frame.damaged:
            pass
        case _, tree.Declaration(type=None, attributes=[tree.Attribute(name="parameter")]):
            nesting.scope(statement.loc).specification.append(statement)
        case tree.DerivedType(components=components), tree.Declaration(type=tree.TypeSpec()):
            components.append(statement)
        case _:
            wanted = "MAP" if frame.keyword == "union" else "a field"
            raise CompileError(statement.loc, f"expected {wanted} or {frame.ending()}")
