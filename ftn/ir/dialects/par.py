"""What OpenMP, OpenACC and DO CONCURRENT share: recipes, atomics, and neutral parallel operations.

Any operation with one region may have `privates`: a dict for each of its last operands (the
originals) and of its region's last arguments (the copies). The region runs once in each thread,
and the pass `inline-recipes` makes the copies at its start, and combines and ends them at its end.
  recipe     the Address of one
  name       of the variable
  alias, original_alias   the keys of the copy's and the original's data
  element    the type of a number or logical that is a scalar
  allocator, align        the position of the operand that is an OpenMP allocator
Beside it, `levels` lists those whose members reduce into one original; `snapshot` reads scalar
originals before the operation, and `deferred` makes all the copies there.

The levels are team, thread and lane.
"""

from ftn.ir.core import Op, Region
from ftn.ir.ops import define
from ftn.ir.types import Type

REDUCTION_RECIPES = ("omp.declare_reduction", "acc.reduction.recipe")
PRIVATE_RECIPES = ("omp.private", "acc.private.recipe", "acc.firstprivate.recipe")
_OPERATORS = "add mul max min iand ior xor eqv neqv land lor"


_ROLES = {
    **dict.fromkeys(REDUCTION_RECIPES, "init combiner destroy"),
    **dict.fromkeys(("omp.private", "acc.firstprivate.recipe"), "init copy destroy"),
    "acc.private.recipe": "init destroy",
}


def recipe_regions(op: Op) -> dict[str, Region]:
    """By role. The last ones may be left out, or empty."""
    regions = [*op.regions, Region(), Region(), Region()]
    return dict(zip(_ROLES[op.name].split(), regions, strict=False))


def _verify_region(op: Op, role: str, region: Region, type: Type) -> str | None:
    if role == "copy" and op.attrs.get("kind") == "private":
        return "only a firstprivate recipe copies" if region.ops else None
    if not region.ops:
        return None if role == "destroy" else f"the {role} region is empty"
    count = 2 if role in ("combiner", "copy") else 1
    if [arg.type for arg in region.args] != [type] * count:
        arguments = "two arguments" if count == 2 else "one argument"
        return f"the {role} region must have {arguments} of type {type}"
    last, terminator = region.ops[-1], f"{op.name[:3]}.yield"
    expected = [type] if role in ("init", "combiner") else []
    if last.name != terminator or [value.type for value in last.operands] != expected:
        what = f"a value of type {type}" if expected else "nothing"
        return f"the {role} region must end in {terminator} of {what}"
    return None


def _verify_recipe(op: Op) -> str | None:
    type = op.attrs.get("type")
    if not isinstance(type, Type) or "sym_name" not in op.attrs:
        return "a recipe needs a sym_name and a type"
    operator = op.attrs.get("reduction_operator")
    if op.name == "acc.reduction.recipe" and operator not in _OPERATORS.split():
        return f"the reduction_operator must be one of {_OPERATORS}"
    regions = recipe_regions(op)
    if len(op.regions) > len(regions):
        return f"the only regions are {', '.join(regions)}"
    messages = (_verify_region(op, role, region, type) for role, region in regions.items())
    return next(filter(None, messages), None)


def _verify_loop(op: Op) -> str | None:
    if len(op.operands) != 3 * len(op.body.args) + 2:
        return "expected a start, a stop and a step for each index, then two chunk sizes"
    return None


# sym_name, type; reduction_operator; on omp.private, kind (private or firstprivate).
# The type is that of an object's handle: its address, or a tuple of that and whatever else about
# it is not constant. `init` makes a copy like its argument, `copy` takes the original and the copy,
# and `combiner` adds its second argument to its first. The reduction recipe of a scalar number or
# logical works on values instead, and has their type.
for _name, _roles in _ROLES.items():
    define(_name, regions=None, verify=_verify_recipe, region_names=_roles)
define("omp.yield acc.yield par.yield", None)

# On an address; memory_order. An update's region maps the old value to the new, with no side
# effects; the results are both.
define("omp.atomic.read acc.atomic.read", 1, 1)
define("omp.atomic.write acc.atomic.write", 2)  # value, address
define("omp.atomic.update acc.atomic.update", 1, 2, 1)

# Runs its region on each member of a new group at `level` (team or thread), and waits for them.
# The operands are i32: how many, and a limit on each team's threads; 0 leaves the choice open.
# proc_bind. If `optional`, nothing in the region can tell a group of one from no group.
define("par.fork", 2, 0, 1)

# Runs its region once, where it stands: something for `privates` to be on.
define("par.scope", None, 0, 1)

# A loop nest, outermost first, whose iterations are divided among the members of `levels`; none
# makes it sequential. Operands: start, stop and step for each index, then the i64 chunk sizes for
# teams and for threads, 0 for none. The result is whether the last iteration ran here. It ends in
# no barrier. schedule (for threads: static, dynamic, guided or runtime; none leaves it open),
# monotonic, ordered, independent (as on fir.do_loop). With `part` there are no levels, and the last
# two operands are the first logical iteration to run and the one to stop before.
define("par.loop omp.loop_nest", None, 1, 1, verify=_verify_loop)

# Combines a value (the second operand) into memory (the first) that the members of `levels` share,
# by a region that maps two values to one. operator, if a built-in one; alias.
define("par.reduce", 2, 0, 1)

# The same for anything else: the members of `levels` run the region one at a time.
define("par.exclusive", 0, 0, 1)

# Among the threads of a team. With a result, it tells whether their region was cancelled.
define("par.barrier", 0, None)

# The i32 number of this member at `level`, from zero, and how many there are.
define("par.id par.count", 0, 1)
