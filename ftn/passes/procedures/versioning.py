"""`version-procedures`: gives a small searching or sorting procedure a copy for contiguous arrays.

    subroutine find(a, ...)              if (stride of a == 4) then
      do while (a(low) < key)    =>        do while (...)     ! with a constant stride
        ...                              else
                                           do while (...)

Their loops are branches, which the loop optimizer does not see, so all that follows the strides is
copied. It is always legal.
"""

from itertools import islice, takewhile

from ftn.ir.builder import Builder
from ftn.ir.core import Op, clone, walk
from ftn.ir.dialects import cf
from ftn.ir.dialects.func import Function, Module, Return, functions_of
from ftn.ir.effects import JumpOrLabel
from ftn.passes.loops.draft import frozen
from ftn.passes.loops.strategies.strides import unknown_strides
from ftn.passes.loops.transformations.versioning import all_equal, as_constants
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

_LARGEST_PROCEDURE = 600  # operations


def _in_uncounted_loops(ops: list[Op]) -> list[Op]:
    """What stands between a label and a branch back to it, as in DO WHILE."""
    labels = {op.label: at for at, op in enumerate(ops) if isinstance(op, cf.Mark)}
    branches = ((at, op) for at, op in enumerate(ops) if isinstance(op, cf.Branch))
    return [
        op for at, branch in branches for each in branch.targets for op in ops[labels[each] : at]
    ]


def _is_passed_through(op: Op) -> bool:
    return not any(isinstance(each, JumpOrLabel) for each in walk([op]))


def _version(function: Function, b: Builder) -> None:
    ops, top = list(islice(walk(function.body.ops), _LARGEST_PROCEDURE + 1)), function.body.ops
    if not ops or len(ops) > _LARGEST_PROCEDURE or not isinstance(top[-1], Return):
        return
    entry = list(takewhile(_is_passed_through, top))
    strides = unknown_strides(_in_uncounted_loops(ops))
    strides = {stride: size for stride, size in strides.items() if stride.op in entry}
    if not strides:
        return
    start = 1 + max(top.index(stride.op) for stride in strides if stride.op is not None)
    function.body.ops, rest = top[:start], top[start:]
    with b.inside(function.body):
        b.loc = function.loc
        with b.if_(frozen(b, all_equal(b, strides))):
            b.ops += clone(rest, as_constants(strides))
        b.ops += rest


def version_procedures(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    b = Builder(module)
    for function in functions_of(module):
        _version(function, b)
