"""Local allocatables that are used where nothing can have allocated them."""

from collections.abc import Iterator

from ftn.semantics import tree
from ftn.semantics.analysis import accesses, nesting
from ftn.semantics.io.nodes import InputOutput
from ftn.semantics.tree import Variable
from ftn.support.diagnostics import Diagnostics, Note


def check(procedure: tree.Procedure, diagnostics: Diagnostics) -> set[Variable]:
    """Gives those that it reports. Only the procedure's outermost statements are put in order."""
    assert procedure.inner is not None
    own = {each for each in procedure.inner.variables if _starts_unallocated(each)}
    own -= accesses.used_by_internals(procedure) if own else set()
    absent: dict[Variable, Note] = {each: (each.loc, "it is declared here") for each in own}
    reported = set()
    for statement in procedure.body or () if own else ():
        if isinstance(statement, tree.Deallocate):
            freed = own.intersection(map(tree.whole_object, statement.objects))
            absent |= dict.fromkeys(freed, (statement.loc, "it is deallocated here"))
            continue
        uses = list(_uses(statement))
        needing = set(uses)
        for node in tree.walk(statement):
            if isinstance(node, tree.VariableRef) and node not in needing:
                absent.pop(node.variable, None)  # it may be allocated, or tested
            elif isinstance(node, tree.Label | tree.Entry):
                absent.clear()
        for use in uses:
            if note := absent.pop(use.variable, None):
                message = f"'{use.variable.name}' is not allocated here"
                diagnostics.warning("uninitialized", use.loc, message, [note])
                reported.add(use.variable)
    return reported


def _starts_unallocated(variable: Variable) -> bool:
    is_kept = variable.save or variable.volatile or variable.marks
    return variable.allocatable and not is_kept and (not variable.dummy or variable.intent == "out")


def _uses(root: tree.Stmt) -> Iterator[tree.VariableRef]:
    """The references that need memory, and cannot allocate it."""
    for statement in nesting.statements([root]):
        wholes: list[tree.Node] = []
        if isinstance(statement, InputOutput) and statement.action in ("read", "write"):
            wholes += statement.items
        elif not isinstance(statement, tree.Assign):
            continue
        elif statement.target.shape and not statement.value.shape:
            wholes.append(statement.target)
        for node in tree.walk(statement):
            if isinstance(node, tree.Binary):
                wholes += node.left, node.right
            elif isinstance(node, tree.VariableRef) and node.subscripts:
                wholes.append(node)
        yield from (each for each in wholes if isinstance(each, tree.VariableRef))
