"""How arguments and results travel. Wherever an implicit interface would do, it is gfortran's way.

The order is: the static chain, the result's storage, the arguments, then character lengths.
"""

from dataclasses import replace
from enum import Enum, auto

from ftn.ir.types import PTR, Type
from ftn.lower.entities import memory_type
from ftn.semantics import tree
from ftn.semantics.tree import Category, Procedure, Variable

OFFERED_BYTES = 512


class Passing(Enum):
    ADDRESS = auto()  # of contiguous data or of a procedure
    DESCRIPTOR = auto()
    MUTABLE = auto()  # the address of an allocatable or pointer
    VALUE = auto()
    STRUCTURE = auto()  # by value, as C would


class Returning(Enum):
    NOTHING = auto()
    VALUE = auto()
    STRUCTURE = auto()
    TEXT = auto()  # in the caller's buffer, whose length is passed too
    BUFFER = auto()  # in the caller's storage, of constant size
    # Through the caller's allocatable or pointer. A result whose size varies comes this way too, so
    # that no caller has to evaluate the callee's specification expressions.
    MUTABLE = auto()


def _is_one_character(type: tree.Type) -> bool:
    return type.category is Category.CHARACTER and tree.constant_length(type) == 1


def _is_c_structure(type: tree.Type, procedure: Procedure) -> bool:
    is_foreign = procedure.bind_c or procedure.gfortran_abi
    return type.derived is not None and (type.derived.bind_c or is_foreign)


def passing(dummy: Variable, procedure: Procedure) -> Passing:
    type = dummy.type
    if dummy.allocatable or dummy.pointer:
        return Passing.MUTABLE
    if dummy.no_arg_check:
        return Passing.ADDRESS
    is_assumed_length = type.length is tree.Length.ASSUMED
    if tree.is_described(dummy) or type.polymorphic or (procedure.bind_c and is_assumed_length):
        return Passing.DESCRIPTOR
    # Any other VALUE argument goes by address, and the callee copies it.
    if dummy.value and not dummy.optional and dummy.array is None:
        if type.is_trivial or _is_one_character(type):
            return Passing.VALUE
        if _is_c_structure(type, procedure):
            return Passing.STRUCTURE
    return Passing.ADDRESS


def is_text(type: tree.Type) -> bool:
    """Whether it is a character, or a function that gives one."""
    if type.interface is not None and type.interface.result is not None:
        type = type.interface.result.type
    return type.category is Category.CHARACTER


def has_hidden_length(dummy: Variable, procedure: Procedure) -> bool:
    if procedure.bind_c or dummy.no_arg_check or not is_text(dummy.type):
        return False
    if procedure.gfortran_abi:
        return True
    if dummy.allocatable or dummy.pointer:
        return dummy.type.length is tree.Length.ASSUMED
    return not tree.is_described(dummy)


def returning(procedure: Procedure) -> Returning:
    result = procedure.result
    if result is None:
        return Returning.NOTHING
    type = result.type
    if result.allocatable or result.pointer:
        return Returning.MUTABLE
    if result.array is None and type.category is Category.CHARACTER:
        if procedure.bind_c:
            return Returning.VALUE
        is_sized_by_caller = not procedure.explicit or type.length is tree.Length.ASSUMED
        if is_sized_by_caller or tree.constant_length(type) is not None:
            return Returning.TEXT
    if tree.storage_size(result) is None:
        return Returning.MUTABLE
    if result.array is None and type.is_trivial:
        return Returning.VALUE
    if result.array is None and _is_c_structure(type, procedure):
        return Returning.STRUCTURE
    return Returning.BUFFER


def is_unlike_gfortran(procedure: Procedure) -> bool:
    """Whether it is an external procedure that gfortran would call in another way."""
    is_external = "_MOD_" not in procedure.link_name and "_IN_" not in procedure.link_name
    if procedure.bind_c or procedure.gfortran_abi or procedure.generated or not is_external:
        return False
    result = procedure.result
    if result is not None and (result.array or result.allocatable or result.pointer):
        return True
    return any(_is_passed_unlike_gfortran(dummy, procedure) for dummy in procedure.dummies)


def _is_passed_unlike_gfortran(dummy: Variable, procedure: Procedure) -> bool:
    match passing(dummy, procedure):
        case Passing.MUTABLE:
            return tree.has_descriptor(dummy)
        case Passing.ADDRESS:
            return dummy.value
        case way:
            return way is Passing.DESCRIPTOR


def has_varying_size(result: Variable) -> bool:
    """Of a result that comes as `Returning.MUTABLE` though it is no allocatable or pointer.

    Its descriptor arrives with the address of `OFFERED_BYTES` of the caller's stack, which the
    callee uses in place of the heap if the result fits.
    """
    return not (result.pointer or result.allocatable)


def has_varying_length(procedure: Procedure) -> bool:
    """Whether its result is a string that comes as `Returning.MUTABLE`, followed by a length of -1.

    A caller that has no interface for it gives a buffer and that buffer's length in their place.
    """
    result = procedure.result
    if result is None or result.array is not None or result.type.category is not Category.CHARACTER:
        return False
    return has_varying_size(result) and returning(procedure) is Returning.MUTABLE


def result_holder(result: Variable) -> Variable:
    """The allocatable or pointer through which a result comes."""
    return replace(result, allocatable=True) if has_varying_size(result) else result


def parameter_type(dummy: Variable, procedure: Procedure) -> Type:
    """Of any but a structure by value."""
    return memory_type(dummy.type) if passing(dummy, procedure) is Passing.VALUE else PTR
