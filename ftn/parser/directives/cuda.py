"""The directives of CUDA Fortran, whose syntax is unlike that of OpenMP and OpenACC."""

import re

from ftn.parser import tree
from ftn.parser.directives import clauses
from ftn.parser.directives.clauses import Span
from ftn.parser.directives.tables import CLAUSES
from ftn.parser.syntax import engine
from ftn.parser.syntax.tokens import WORD
from ftn.parser.text.statements import Statement
from ftn.support.diagnostics import CompileError

_IGNORED = re.compile(rf"[ ,]*(?:\( *([a-z]*) *\))? *({WORD})")
_EVERY_CHECK = "tkrdm"
_LOOP_CLAUSE = re.compile(r"(reduce|reduction)? *(?=\()")


def read_ignore_tkr(statement: Statement) -> tree.IgnoreChecks:
    """With no names it stands for every dummy argument."""
    code, position = statement.code, len("ignore_tkr")
    node = tree.IgnoreChecks(statement.locate(0, position), [])
    while position < len(code):
        item = _IGNORED.match(code, position)
        if not item or (item[1] or "").strip(_EVERY_CHECK + "acpv"):
            loc = statement.locate(statement.skip_blanks(position), len(code))
            raise CompileError(
                loc, "expected a name, perhaps after some of 'tkrdmc' in parentheses"
            )
        letters = (item[1] or "a").replace("a", _EVERY_CHECK)
        node.items.append((letters, tree.Name(statement.locate(*item.span(2)), item[2])))
        position = item.end()
    return node


def read_kernel_do(statement: Statement) -> tree.Directive:
    """`kernel do(2) <<<grid, block, stream=s>>> reduce(+: x)`, with the clauses of OpenACC's loop.

    The chevrons are a clause of that name. A grid or a block of several sizes is a list.
    """
    code = statement.code
    name = re.match(r"kernel *do", code)
    if not name:
        raise CompileError(statement.locate(0, len(code)), "expected 'kernel do'")
    node = tree.Directive(statement.locate(0, name.end()), "cuf", ("kernel do",), None, [])
    position = name.end()
    while position < len(code):
        loc, clause = statement.locate(position, position + 1), _LOOP_CLAUSE.match(code, position)
        if code[position] in " ,":
            position += 1
        elif code.startswith("<<<", position) and (end := code.find(">>>", position)) > 0:
            parts = Span(statement, position + 3, end).split(",")
            node.clauses.append(tree.Clause(loc, "chevrons", arguments=[*map(_chevron, parts)]))
            position = end + 3
        elif clause and code[(position := statement.skip_brackets(clause.end())) - 1] == ")":
            row = CLAUSES["acc"]["reduction" if clause[1] else "collapse"]
            inside = Span(statement, clause.end() + 1, position - 1).trimmed()
            node.clauses.append(clauses.read_clause(row, loc, inside, node))
        else:
            message = "expected '(loops)', '<<<grid, block>>>' or 'reduce(operator: variables)'"
            raise CompileError(loc, message)
    return node


def _chevron(span: Span) -> tree.Expr:
    statement, start, end = span = span.trimmed()
    if span.code == "*":
        return tree.Star(span.loc)
    if keyword := re.match(rf"({WORD}) *=(?!=)", span.code):
        return tree.Keyword(
            span.loc, keyword[1], _chevron(span._replace(start=start + keyword.end()))
        )
    if span.code.startswith("(") and statement.skip_brackets(start) == end:
        sizes = Span(statement, start + 1, end - 1).split(",")
        return tree.ArrayConstructor(span.loc, None, [*map(_chevron, sizes)])
    return engine.parse_expression(*span)
