"""What the two compilers pass differently, and which of it cannot be converted at a call."""

from ftn.semantics import tree
from ftn.semantics.tree import ArrayForm, Category, Procedure, Variable


class UnbridgeableError(Exception):
    """Its text completes "it ..."."""


def _is_indirect_string(variable: Variable) -> bool:
    """Those but arrays of constant length keep their length where ours do not."""
    if variable.type.category is not Category.CHARACTER:
        return False
    is_plain_array = variable.array and tree.constant_length(variable.type) is not None
    return (variable.allocatable or variable.pointer) and not is_plain_array


def is_assumed(dummy: Variable) -> bool:
    forms = ArrayForm.ASSUMED_SHAPE, ArrayForm.ASSUMED_RANK
    return dummy.array is not None and dummy.array.form in forms


def dummy_faults(dummy: Variable) -> list[str]:
    if _is_indirect_string(dummy):
        return [f"has the pointer or allocatable string '{dummy.name}' as an argument"]
    if dummy.value and (dummy.optional or tree.constant_length(dummy.type) not in (None, 1)):
        return [f"has the optional or string argument '{dummy.name}' with VALUE"]
    if dummy.allocatable and dummy.intent == "out" and not dummy.rank:
        return [f"has the allocatable INTENT(OUT) scalar '{dummy.name}'"]
    if is_assumed(dummy) and (dummy.allocatable or dummy.pointer):
        return [f"has the assumed-rank pointer or allocatable '{dummy.name}'"]
    return []


def result_faults(result: Variable, procedure: Procedure) -> list[str]:
    if result.allocatable or result.pointer:
        is_bridged = result.array and not _is_indirect_string(result)
        return [] if is_bridged else ["returns a pointer or allocatable scalar or string"]
    if result.array or (tree.storage_size(result) is None and procedure.explicit):
        return ["returns an explicit-shape array or a string of run-time length"]
    return []


def travels_differently(variable: Variable) -> bool:
    if variable.array is None:
        derived = variable.type.derived
        return derived is not None and not derived.bind_c and (variable.value or variable.result)
    return variable.array.form not in (ArrayForm.EXPLICIT, ArrayForm.ASSUMED_SIZE)
