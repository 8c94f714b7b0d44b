"""Builds the executable statements that stand alone."""

from ftn.parser import tree
from ftn.parser.syntax.actions.declarations import one_of
from ftn.parser.tree import Expr, IntegerLiteral, Name, Specifier, Stmt
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

assignment = tree.Assignment
pointer_assignment = tree.PointerAssignment
continue_statement = tree.Continue
cycle = tree.Cycle
exit_statement = tree.Exit
return_statement = tree.Return
nullify = tree.Nullify


def call(loc: Location, designator: Expr) -> Stmt:
    callee, args = designator, []
    if isinstance(designator, tree.Apply):
        callee, args = designator.base, designator.args
    if isinstance(callee, tree.Apply):
        raise CompileError(callee.loc, "a call has one list of arguments")
    return tree.Call(loc, callee, args)


def launch(loc: Location, callee: Expr, chevrons: list[Expr], args: list[Expr] | None) -> Stmt:
    if isinstance(callee, tree.Apply):
        raise CompileError(callee.loc, "a kernel's arguments come after '>>>'")
    return tree.Launch(loc, callee, args or [], chevrons)


def goto(loc: Location, label: IntegerLiteral) -> Stmt:
    return tree.Goto(loc, label.value)


def computed_goto(loc: Location, labels: list[IntegerLiteral], selector: Expr) -> Stmt:
    return tree.ComputedGoto(loc, [label.value for label in labels], selector)


def assigned_goto(loc: Location, variable: Name, labels: list[IntegerLiteral] | None) -> Stmt:
    return tree.AssignedGoto(loc, variable, [label.value for label in labels or ()])


def assign_label(loc: Location, label: IntegerLiteral, variable: Name) -> Stmt:
    return tree.AssignLabel(loc, label.value, variable)


def arithmetic_if(loc: Location, value: Expr, *labels: IntegerLiteral) -> Stmt:
    return tree.ArithmeticIf(loc, value, [label.value for label in labels])


def stop(
    loc: Location, word: Name, code: Expr | None, option: Name | None, quiet: Expr | None
) -> Stmt:
    if option:
        one_of(option, ["quiet"])
    return tree.Stop(loc, word.name.replace(" ", ""), code, quiet)


def specifier(loc: Location, name: Name | None, value: Expr) -> Specifier:
    return Specifier(loc, name.name if name else None, value)


def _objects_and_options(items: list[Expr | Specifier]) -> tuple[list[Expr], list[Specifier]]:
    objects = [item for item in items if isinstance(item, Expr)]
    options = [item for item in items if isinstance(item, Specifier)]
    if not objects or items[len(objects) - 1] is not objects[-1]:
        raise CompileError(options[0].loc, "the variables come first, then the options")
    return objects, options


def allocate(loc: Location, type: tree.TypeSpec | None, items: list[Expr | Specifier]) -> Stmt:
    return tree.Allocate(loc, type, *_objects_and_options(items))


def deallocate(loc: Location, items: list[Expr | Specifier]) -> Stmt:
    return tree.Deallocate(loc, *_objects_and_options(items))


def input_output(
    loc: Location, word: Name, specifiers: list[Specifier], items: list[Expr] | None = None
) -> Stmt:
    return tree.InputOutput(loc, word.name.replace(" ", ""), specifiers, items or [])


_SHORT_TRANSFERS = {"read": "read", "accept": "read", "print": "write", "type": "write"}


def short_transfer(loc: Location, word: Name, format: Expr, items: list[Expr] | None) -> Stmt:
    if word.name not in _SHORT_TRANSFERS:
        raise CompileError(format.loc, f"expected '(' after '{word.name}'")
    specifiers = [Specifier(loc, None, tree.Star(loc)), Specifier(format.loc, None, format)]
    return tree.InputOutput(loc, _SHORT_TRANSFERS[word.name], specifiers, items or [])


def short_position(loc: Location, word: Name, unit: Expr) -> Stmt:
    if word.name in ("open", "close", "wait"):
        raise CompileError(unit.loc, f"expected a list in parentheses after '{word.name}'")
    return input_output(loc, word, [Specifier(unit.loc, None, unit)])
