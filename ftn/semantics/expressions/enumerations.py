"""Values of enumeration types and of named ENUMs, which are structures of one integer."""

from ftn.semantics import evaluate, tree
from ftn.semantics.compatibility import describe, is_same_type, takes_integer
from ftn.semantics.expressions.operands import require_constant
from ftn.semantics.intrinsics.building import as_enumeration, converted, only_component
from ftn.semantics.tree import Category, Expr, Type
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location


def number_of(value: Expr) -> Expr:
    return only_component(value) if tree.is_enumeration(value.type) else value


def from_number(type: Type, number: Expr) -> Expr:
    return evaluate.fold(as_enumeration(type, converted(number, tree.INTEGER4)))


def are_comparable(a: Type, b: Type) -> bool:
    return is_same_type(a, b) or takes_integer(a, b) or takes_integer(b, a)


def construct(type: Type, actuals: list[tuple[str | None, Expr]], loc: Location) -> Expr:
    derived = type.derived
    assert derived is not None
    keyword, number = actuals[0] if len(actuals) == 1 else ("", None)
    is_integer = number is not None and number.type.category in (Category.INTEGER, Category.BOZ)
    if number is None or keyword or number.shape or not is_integer:
        raise CompileError(loc, f"the constructor of '{derived.name}' takes one scalar integer")
    position = tree.constant_int(number)
    is_outside = position is not None and not 1 <= position <= derived.enumerators
    if derived.enumeration == "ordinal" and is_outside:
        message = f"'{derived.name}' has enumerators 1 to {derived.enumerators}, not {position}"
        raise CompileError(number.loc, message)
    return from_number(type, number)


def case_value(value: Expr, selector: Type) -> int:
    if value.shape or not are_comparable(selector, value.type):
        raise CompileError(value.loc, f"a case must be a scalar {selector}, not {describe(value)}")
    return int(require_constant(number_of(value)).value)
