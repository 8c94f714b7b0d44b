"""What a row of the table says about an intrinsic procedure."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, NamedTuple

from ftn.semantics import tree
from ftn.semantics.context import Context

Class = Literal["elemental", "inquiry", "transformational", "impure", "subroutine", "specific"]


class Row(NamedTuple):
    """`signature.py` gives the syntax of signatures.

    `fold` takes the arguments in the signature's order, less KIND, with None for an absent one. For
    an elemental row it takes the first one's kind and then scalar values, and its result is rounded
    for it. For the other classes it takes the call and then constants, or any expressions for an
    inquiry, and gives a scalar value, a list of them, a Constant, or None to decline.

    `lower` is `inline` (a function of `ftn.lower.intrinsics`), `llvm NAME`, `libm NAME` (C's
    suffixes choose the kind, and a `c` in front the complex version), `runtime` (`pyf_` and
    the row's name, which takes a descriptor or null for each argument), or `images`.
    """

    category: Class
    name: str
    signature: str
    fold: Callable[..., Any] | None = None
    lower: str = "inline"
    shape: Callable[[tree.IntrinsicCall], tree.Shape] | None = None
    # Refuses constant arguments that are out of range; it runs again for each implied DO index.
    check: Callable[[tree.IntrinsicCall], None] | None = None
    # Checks or sets what a signature cannot say. It may give an expression to stand for the call.
    refine: Callable[[tree.IntrinsicCall, Context], tree.Expr | None] | None = None
    generic: str | None = None  # of a specific name or a synonym
    pure: bool = False  # of a subroutine


elemental = partial(Row, "elemental")
inquiry = partial(Row, "inquiry")
transformational = partial(Row, "transformational")
# A function with effects. It is a subroutine too if one of its arguments is marked `result`.
impure = partial(Row, "impure")
subroutine = partial(Row, "subroutine")


def specific(name: str, generic: str, signature: str = "") -> Row:
    """Another name for a generic. The signature is just types, as in `real, real -> integer`.

    It is the interface of the name as an actual argument. A reference takes what the generic takes,
    and has its result converted to the type after the arrow, if there is one.
    """
    return Row("specific", name, signature, generic=generic)
