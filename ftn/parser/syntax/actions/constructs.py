"""Builds the statements that open and divide executable constructs."""

from ftn.parser import tree
from ftn.parser.syntax.actions.declarations import one_of
from ftn.parser.syntax.markers import Opening, Part
from ftn.parser.tree import Branch, ConcurrentHeader, Expr, IntegerLiteral, Name, Stmt, TypeSpec
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

concurrent_header = ConcurrentHeader
index_range = tree.IndexRange


def named_opening(loc: Location, name: Name, opening: Opening) -> Stmt:
    assert isinstance(opening.construct, tree.Construct)
    opening.construct.name = name.name
    return opening


def if_statement(loc: Location, condition: Expr, action: Stmt) -> Stmt:
    return tree.If(loc, [Branch(loc, condition, [action])])


def if_construct(loc: Location, condition: Expr) -> Stmt:
    return Opening(loc, "if", tree.If(loc, [Branch(loc, condition, [])]))


def else_if(loc: Location, condition: Expr, name: Name | None) -> Stmt:
    return Part(loc, "else if", tree.If, Branch(loc, condition, []), name)


def else_branch(loc: Location, name: Name | None) -> Stmt:
    return Part(loc, "else", tree.If, Branch(loc, None, []), name)


def where_statement(loc: Location, mask: Expr, assignment: Stmt) -> Stmt:
    return tree.Where(loc, [Branch(loc, mask, [assignment])])


def where_construct(loc: Location, mask: Expr) -> Stmt:
    return Opening(loc, "where", tree.Where(loc, [Branch(loc, mask, [])]))


def else_where(loc: Location, mask: Expr | None, name: Name | None) -> Stmt:
    return Part(loc, "elsewhere", tree.Where, Branch(loc, mask, []), name)


def forall_statement(loc: Location, header: ConcurrentHeader, assignment: Stmt) -> Stmt:
    return tree.Forall(loc, header, [assignment])


def forall_construct(loc: Location, header: ConcurrentHeader) -> Stmt:
    return Opening(loc, "forall", tree.Forall(loc, header, []))


def _loop(label: IntegerLiteral | None, loop: Stmt) -> Stmt:
    return Opening(loop.loc, "do", loop, label.value if label else None)


def do(
    loc: Location,
    label: IntegerLiteral | None,
    variable: Name,
    start: Expr,
    stop: Expr,
    step: Expr | None,
) -> Stmt:
    return _loop(label, tree.Do(loc, variable, start, stop, step, []))


def do_while(loc: Location, label: IntegerLiteral | None, condition: Expr | None) -> Stmt:
    return _loop(label, tree.DoWhile(loc, condition, []))


def do_concurrent(
    loc: Location,
    label: IntegerLiteral | None,
    header: ConcurrentHeader,
    localities: list[tree.Locality] | None,
) -> Stmt:
    return _loop(label, tree.DoConcurrent(loc, header, localities or [], []))


def locality(loc: Location, word: Name, operator: Name | None, names: list[Name]) -> tree.Locality:
    kind = one_of(word, ("local", "local_init", "shared", "reduce", "default"))
    if (kind == "reduce") != bool(operator):
        raise CompileError(loc, "an operator and a colon belong in 'reduce', and only there")
    if kind == "default":
        one_of(names[-1], ["none"])
        names = []
    return tree.Locality(loc, kind, names, operator.name if operator else None)


def select_case(loc: Location, selector: Expr) -> Stmt:
    return Opening(loc, "select", tree.SelectCase(loc, selector, []))


def case(loc: Location, values: list[Expr] | None, name: Name | None) -> Stmt:
    return Part(loc, "case", tree.SelectCase, tree.Case(loc, values, []), name)


def case_default(loc: Location, name: Name | None) -> Stmt:
    return case(loc, None, name)


def select_type(loc: Location, name: Name | None, selector: Expr) -> Stmt:
    return Opening(loc, "select", tree.SelectType(loc, name, selector, []))


def type_is(loc: Location, type: TypeSpec, name: Name | None) -> Stmt:
    return Part(loc, "type is", tree.SelectType, tree.TypeGuard(loc, True, type, []), name)


def class_is(loc: Location, type: TypeSpec | None, name: Name | None) -> Stmt:
    keyword = "class is" if type else "class default"
    return Part(loc, keyword, tree.SelectType, tree.TypeGuard(loc, False, type, []), name)


def class_default(loc: Location, name: Name | None) -> Stmt:
    return class_is(loc, None, name)


def select_rank(loc: Location, name: Name | None, selector: Expr) -> Stmt:
    return Opening(loc, "select", tree.SelectRank(loc, name, selector, []))


def rank(loc: Location, value: Expr | None, name: Name | None) -> Stmt:
    return Part(loc, "rank", tree.SelectRank, tree.RankCase(loc, value, []), name)


def rank_default(loc: Location, name: Name | None) -> Stmt:
    return rank(loc, None, name)


def associate(loc: Location, associations: list[tuple[Name, Expr]]) -> Stmt:
    return Opening(loc, "associate", tree.Associate(loc, associations, []))


def block(loc: Location) -> Stmt:
    return Opening(loc, "block", tree.Block(loc, [], []))
