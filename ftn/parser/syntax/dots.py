"""Which dots select a field of a DEC record, and so mean `%`.

    r.x            r%x          no dot closes the word
    r.x.eq.s.y     r%x == s%y   an operator follows the word
    r.a.b                       only the type of `r` tells this from a defined operator `.a.`

The last stays an operator here, and `ftn.semantics.expressions.fields` settles it.
"""

import re

_OPERATOR = r"(?:eq|ne|lt|le|gt|ge|and|or|not|eqv|neqv|xor|true|false) *\."
_WORD = r"[a-z][a-z0-9_$]*+"
_NUMBER = r"[0-9]++(?:\.(?![a-z]+ *\.)[0-9]*+)?(?:[edq][-+]?[0-9]++)?"
_PIECE = re.compile(rf"{_NUMBER}|({_WORD}|\))|\. *[a-z]++ *\.")
_SURE = re.compile(
    rf" *\.(?= *(?:{_WORD}(?! *\.)|[a-z]++[0-9_$]|(?!{_OPERATOR}){_WORD} *\. *{_OPERATOR}))"
)
_POSSIBLE = re.compile(rf" *\.(?= *(?:(?!{_OPERATOR}){_WORD}|{_WORD} *\. *(?:\.|{_OPERATOR})))")
_HINT = re.compile(rf"[a-z0-9_$)] *\. *(?!{_OPERATOR})[a-z]")


def with_fields(code: str, is_eager: bool = False) -> str:
    """With `is_eager`, every dot that could select a field does."""
    if not is_eager and not _HINT.search(code):
        return code
    selection = _POSSIBLE if is_eager else _SURE
    letters, position = list(code), 0
    while piece := _PIECE.search(code, position):
        position = piece.end()
        if piece[1] and (dot := selection.match(code, position)):
            position = dot.end()
            letters[position - 1] = "%"
    return "".join(letters)
