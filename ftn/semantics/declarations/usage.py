"""What the syntax alone shows about how names are used."""

from ftn.parser import tree as syntax


def procedure_references(unit: syntax.Unit) -> set[str]:
    """The names that are procedures if they are scalars: those called, or given arguments."""
    found: set[str] = set()
    shadowed: set[str] = set()
    for node in syntax.walk(unit.body):
        if isinstance(node, syntax.Call) and isinstance(node.callee, syntax.Name):
            found.add(node.callee.name)
        elif isinstance(node, syntax.Apply) and isinstance(node.base, syntax.Name):
            if not any(isinstance(argument, syntax.Triplet) for argument in node.args):
                found.add(node.base.name)
        elif isinstance(node, syntax.Entity):
            shadowed.add(node.name)
        elif isinstance(node, syntax.Associate):
            shadowed.update(name.name for name, _ in node.associations)
        elif isinstance(node, syntax.SelectType | syntax.SelectRank) and node.associate:
            shadowed.add(node.associate.name)
    return found - shadowed
