"""The directives of CUDA Fortran, whose syntax is unlike that of OpenMP and OpenACC."""

import re

from ftn.parser import tree
from ftn.parser.syntax.tokens import WORD
from ftn.parser.text.statements import Statement
from ftn.support.diagnostics import CompileError

_IGNORED = re.compile(rf"[ ,]*(?:\( *([a-z]*) *\))? *({WORD})")
_EVERY_CHECK = "tkrdm"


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
