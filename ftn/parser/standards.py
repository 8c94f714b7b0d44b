"""What one statement uses that the standard named by -std= lacks, or calls obsolescent.

Spellings are told from the tokens, since the syntax tree gives `real*8` and `real(8)` one form.
"""

from collections.abc import Iterator
from itertools import pairwise

from ftn.parser import tree
from ftn.parser.syntax import markers
from ftn.parser.syntax.tokens import Token
from ftn.support.diagnostics import Diagnostics
from ftn.support.source import Location

# Where, what, and the standard that brought it: None for an extension.
_Feature = tuple[Location, str, int | None]


def _since(year: int | None, words: str) -> dict[str, int | None]:
    return dict.fromkeys(words.split(", "), year)


_KEYWORDS = {
    **_since(2003, "abstract interface, associate, class, enum, final, flush, generic, import"),
    **_since(2003, "procedure, select type, wait"),
    **_since(2008, "block, concurrent, critical, end procedure, error stop, impure, lock"),
    **_since(2008, "submodule, sync all, sync images, sync memory, unlock"),
    **_since(2018, "change team, event post, event wait, fail image, form team, non_recursive"),
    **_since(2018, "select rank, sync team"),
    **_since(2023, "notify wait"),
    **_since(None, "accept, automatic, byte, doublecomplex, record, static"),
    **_since(None, "structure, union, unsigned, virtual"),
}
_ATTRIBUTES = {
    **_since(2003, "abstract, asynchronous, bind, extends, protected, value, volatile"),
    **_since(2008, "codimension, contiguous"),
}
_SPECIFIERS = {
    **_since(2003, "asynchronous, decimal, encoding, id, iomsg, pending, pos, round, sign, stream"),
    **_since(2003, "errmsg, source"),
    **_since(2008, "mold, newunit"),
    **_since(2023, "leading_zero"),
    **_since(None, "buffered, carriagecontrol, convert, dispose, readonly, share, shared"),
}
# The standard that made each obsolescent, and the one that deleted it.
_OLD: dict[type, tuple[str, int, int | None]] = {
    tree.AlternateReturn: ("an alternate return", 1990, None),
    tree.ArithmeticIf: ("arithmetic IF", 1990, 2018),
    tree.AssignLabel: ("ASSIGN", 1990, 1995),
    tree.AssignedGoto: ("assigned GO TO", 1990, 1995),
    tree.BlockData: ("BLOCK DATA", 2018, None),
    tree.Common: ("COMMON", 2018, None),
    tree.ComputedGoto: ("computed GO TO", 1995, None),
    tree.Entry: ("ENTRY", 2008, None),
    tree.Equivalence: ("EQUIVALENCE", 2018, None),
    tree.Forall: ("FORALL", 2018, None),
    tree.HollerithLiteral: ("a Hollerith constant", 1977, 1977),
}
_ARITHMETIC = ("SIGN", "*", "/", "**")
_NOT_KEYWORDS = ("NAME", "CONSTRUCT_NAME", "PARAMETERIZED")


def check(statement: tree.Stmt, tokens: list[Token], diagnostics: Diagnostics) -> None:
    features = list(_spellings(tokens))
    for node in tree.walk(statement):
        features += _features(node)
        if node.__class__ in _OLD:
            diagnostics.obsolescent(node.loc, *_OLD[node.__class__])
        elif isinstance(node, tree.Stop) and node.keyword == "pause":
            diagnostics.obsolescent(node.loc, "PAUSE", 1990, 1995)
        elif isinstance(node, markers.Opening) and node.terminal is not None:
            diagnostics.obsolescent(node.loc, "DO with a label", 2018)
    for (kind, word, loc), (following, _, _) in pairwise(tokens):
        if (kind, following) == ("BASIC", "*") and word.name == "character":
            diagnostics.obsolescent(loc, "CHARACTER*", 1995)
    for feature in features:
        diagnostics.nonstandard(*feature)


def _spellings(tokens: list[Token]) -> Iterator[_Feature]:
    previous = ""
    for (kind, value, loc), (following, _, _) in pairwise(tokens):
        word = value.name if isinstance(value, tree.Name) else ""
        if kind in _NOT_KEYWORDS:
            if "$" in word:
                yield loc, "'$' in a name", None
            elif word.startswith("_"):
                yield loc, "'_' at the start of a name", None
            elif len(word) > 31 and "(" not in word:
                limit, since = (63, None) if len(word) > 63 else (31, 2003)
                yield loc, f"a name of more than {limit} characters", since
        elif word in _KEYWORDS:
            yield loc, word.upper().replace("DOUBLE", "DOUBLE "), _KEYWORDS[word]
        elif (kind, following) == ("BASIC", "*") and word != "character":
            yield loc, f"{word.upper()}*n", None
        elif (kind, word) == ("TRANSFER", "type"):
            yield loc, "TYPE for PRINT", None
        elif (kind, word) == ("PREFIX", "module"):
            yield loc, "a separate module procedure", 2008
        elif kind == "parameter" and following != "(":
            yield loc, "PARAMETER without parentheses", None
        elif kind == "SIGN" and previous in _ARITHMETIC and not _holds_data(tokens):
            yield loc, "a sign after an operator", None
        elif kind == "&":
            yield loc, "'&' before an alternate return", None
        elif kind == "[" and previous in ("=", "(", ",", "[", *_ARITHMETIC):
            yield loc, "an array constructor in brackets", 2003
        elif (previous, kind, following) == ("type", "(", "BASIC"):
            yield loc, "TYPE( ) around an intrinsic type", 2008
        elif (kind, following) == ("module procedure", "::"):
            yield loc, "'::' after MODULE PROCEDURE", 2008
        elif (kind, following) == ("implicit none", "("):
            yield loc, "a list after IMPLICIT NONE", 2018
        elif kind == "<control>":
            yield from _comma_before_items(tokens)
        previous = kind


def _holds_data(tokens: list[Token]) -> bool:
    """There `/` and `*` are not operators."""
    return any(kind == "data" for kind, _, _ in tokens[:1])


def _comma_before_items(tokens: list[Token]) -> Iterator[_Feature]:
    depth = None
    for kind, _, loc in tokens:
        if depth == 0:
            yield from [(loc, "a comma before an I/O list", None)] * (kind == ",")
            return
        if kind == "<control>":
            depth = 1
        elif depth and kind in ("(", ")"):
            depth += 1 if kind == "(" else -1


def _features(node: tree.Node) -> Iterator[_Feature]:
    loc = node.loc
    match node:
        case tree.Attribute(name=name) if name in _ATTRIBUTES:
            yield loc, name.upper(), _ATTRIBUTES[name]
        case tree.Specifier(name=str(name)) if name in _SPECIFIERS:
            yield loc, f"{name.upper()}=", _SPECIFIERS[name]
        case tree.RealLiteral() if "q" in node.text:
            yield loc, "a Q exponent", None
        case tree.BozLiteral() if _first_character(loc) in ("x", "'", '"'):
            yield loc, "this spelling of a BOZ constant", None
        case tree.PassBy():
            yield loc, f"%{node.how.upper()}", None
        case tree.CrayPointer():
            yield loc, "a Cray pointer", None
        case tree.Entity(data=[_, *_]):
            yield loc, "an initial value between slashes", None
        case tree.TypeSpec(name="type", derived=None):
            yield loc, "TYPE(*)", 2018
        case tree.ArraySpec(dimensions=[]):
            yield loc, "assumed rank", 2018
        case tree.ArraySpec() if len(node.dimensions) > 7:
            yield loc, "a rank above 7", 2008
        case tree.Use(nature=str()):
            yield loc, "a module's nature", 2003
        case tree.Import(mode=str(mode)):
            yield loc, f"IMPORT, {mode.upper()}", 2018
        case tree.UseItem() if node.local != node.remote and "(" in node.local:
            yield loc, "renaming an operator", 2003
        case tree.Coindex() | tree.Entity(coshape=tree.ArraySpec()):
            yield loc, "a coarray", 2008
        case tree.Assignment(value=tree.BozLiteral()) | tree.Entity(init=tree.BozLiteral()):
            yield loc, "giving a BOZ constant to a variable without INT or REAL", None
        case tree.ArrayConstructor(type=tree.TypeSpec()) | tree.Allocate(type=tree.TypeSpec()):
            yield loc, "a type before '::'", 2003
        case tree.ConcurrentHeader(type=tree.TypeSpec()):
            yield loc, "a type for the indices", 2008
        case tree.ImpliedDo(type=tree.TypeSpec()):
            yield loc, "a type for the index", 2018
        case tree.Locality(kind=kind):
            yield loc, f"{kind.upper()} locality", 2023 if kind == "reduce" else 2018
        case tree.PointerAssignment(target=tree.Apply()):
            yield loc, "a pointer assignment with bounds", 2003
        case tree.Stop(quiet=tree.Expr()):
            yield loc, "QUIET=", 2018
        case tree.Declaration():
            yield from _declared(node)


def _declared(node: tree.Declaration) -> Iterator[_Feature]:
    if node.type is not None and isinstance(node.type.length, tree.Triplet):
        yield node.type.length.loc, "deferred length", 2003
    is_constant = any(each.name == "parameter" for each in node.attributes)
    shapes = [*(each.shape for each in node.attributes), *(each.shape for each in node.entities)]
    for shape in filter(None, shapes if is_constant else ()):
        if any(isinstance(upper, tree.Star) for _, upper in shape.dimensions):
            yield shape.loc, "implied shape", 2008
    for entity in node.entities:
        if entity.points and not isinstance(entity.init, tree.Apply):
            yield entity.loc, "an initial target", 2008


def _first_character(loc: Location) -> str:
    return "".join(loc.file.lines[loc.line - 1 : loc.line])[loc.column - 1 : loc.column].lower()
