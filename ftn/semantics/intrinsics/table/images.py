"""Images, teams, cobounds, collective and atomic subroutines, and image control statements."""

from functools import partial
from typing import Any

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.intrinsics.rows import Row
from ftn.semantics.intrinsics.signature import argument_error

_inquiry = partial(Row, "inquiry", lower="images")
_function = partial(Row, "transformational", lower="images")
_subroutine = partial(Row, "subroutine", lower="images")

# The arguments that may be on another image, and are reached there.
VARIABLES = ("atom", "event", "lock", "notify")


def _check_coarray(call: tree.IntrinsicCall, ctx: Context) -> None:
    coarray, dim, sub = map(call.arguments.get, ("coarray", "dim", "sub"))
    if coarray is None:
        return
    if not (corank := tree.corank(coarray)):
        raise argument_error(call.name, "coarray", coarray, "must be a coarray")
    if dim is not None and tree.constant_int(dim) not in (None, *range(1, corank + 1)):
        raise argument_error(call.name, "dim", dim, f"must be between 1 and {corank}")
    if sub is not None and sub.shape[0] not in (None, corank):
        raise argument_error(call.name, "sub", sub, f"must have {corank} elements, as the corank")


def _one_per_codimension(call: tree.IntrinsicCall) -> tree.Shape:
    coarray = call.arguments.get("coarray")
    return () if coarray is None or "dim" in call.arguments else (tree.corank(coarray),)


def _cobounds(call: tree.IntrinsicCall, coarray: tree.Expr, dim: tree.Expr | None = None) -> Any:
    part = tree.coarray_of(coarray)
    coshape = tree.named_by(part).coshape if part else None
    if coshape is None:
        return None
    values = [
        tree.constant_int(e) for e in (coshape.lower if call.name == "lcobound" else coshape.upper)
    ]
    if dim is None:
        return None if None in values else values
    which = tree.constant_int(dim)
    return values[which - 1] if which and 1 <= which <= len(values) else None


def _check_variables(call: tree.IntrinsicCall, ctx: Context) -> None:
    for keyword, argument in call.arguments.items():
        is_coindexed, complaint = bool(tree.coindexing(argument)), None
        is_own = keyword in ("stat", "errmsg", "a") or (
            keyword in VARIABLES and call.name in ("event wait", "notify wait", "event_query")
        )
        if is_coindexed and is_own:
            complaint = "cannot be coindexed"
        elif keyword == "atom" and not (is_coindexed or tree.corank(argument)):
            complaint = "must be a coarray or coindexed"
        elif keyword in ("atom", "old", "compare") and argument.type.kind != 4:
            complaint = "must have the kind atomic_int_kind or atomic_logical_kind"
        elif keyword == "value" and argument.type.category != call.arguments["atom"].type.category:
            complaint = "must have the type of 'atom'"
        elif keyword == "a" and (argument.type.polymorphic or tree.has_vector_subscript(argument)):
            complaint = "cannot be polymorphic or have a vector subscript"
        elif keyword == "images" and argument.rank > 1:
            complaint = "must be a scalar or an array of rank one"
        if complaint:
            raise argument_error(call.name, keyword, argument, complaint)


def _check_operation(call: tree.IntrinsicCall, ctx: Context) -> None:
    _check_variables(call, ctx)
    a, operation = call.arguments["a"], call.arguments["operation"]
    function, derived = operation.type.interface, a.type.derived
    assert function is not None
    if derived and any(each.allocatable for each in tree.owned_components(derived)):
        raise argument_error(call.name, "a", a, "cannot have an allocatable component")

    def fits(each: tree.Variable | None) -> bool:
        if each is None or each.array or each.pointer or each.allocatable or each.optional:
            return False
        lengths = {tree.constant_length(each.type), tree.constant_length(a.type)} - {None}
        return str(each.type) == str(a.type) and len(lengths) < 2

    if not (
        function.pure
        and len(function.dummies) == 2
        and all(map(fits, [*function.dummies, function.result]))
    ):
        complaint = f"must be a pure function that takes two scalars of {a.type} and gives one"
        raise argument_error(call.name, "operation", operation, complaint)


def _checked(name: str, signature: str) -> Row:
    return _subroutine(name, signature, refine=_check_variables)


_TEAM = "team?: team_type scalar"
_COARRAY = "coarray: any mold"
_COBOUND = f"{_COARRAY}, dim?: integer scalar, kind?: kind -> integer"
_SUBSCRIPTS = f"{_COARRAY}, sub: integer vector"
_STAT = "stat?: integer out"
_STATUS = f"{_STAT}, errmsg?: text inout"
_A = "shaped anyrank inout"
_RESULT = f"result_image?: integer, {_STATUS}"
_COBOUND_RULES: dict[str, Any] = {"shape": _one_per_codimension, "refine": _check_coarray}
_ATOMIC_OPERATIONS = ("add", "and", "or", "xor")

ROWS = [
    _inquiry(
        "this_image",
        f"{_TEAM} -> integer; {_COARRAY}, {_TEAM} -> integer; "
        f"{_COARRAY}, dim: integer scalar, {_TEAM} -> integer",
        **_COBOUND_RULES,
    ),
    _function("num_images", f"{_TEAM} -> integer; team_number: integer scalar -> integer"),
    _inquiry(
        "image_index",
        f"{_SUBSCRIPTS}, {_TEAM} -> integer; {_SUBSCRIPTS}, team_number: integer scalar -> integer",
        refine=_check_coarray,
    ),
    _inquiry("lcobound", _COBOUND, _cobounds, **_COBOUND_RULES),
    _inquiry("ucobound", _COBOUND, _cobounds, **_COBOUND_RULES),
    _inquiry("coshape", f"{_COARRAY}, kind?: kind -> integer", **_COBOUND_RULES),
    _function("team_number", f"{_TEAM} -> integer"),
    _function("get_team", "level?: integer scalar -> team_type"),
    Row("elemental", "image_status", f"image: integer, {_TEAM} -> integer", lower="images"),
    *(
        _function(name, f"{_TEAM}, kind?: kind -> integer", shape=lambda call: (None,))
        for name in ("failed_images", "stopped_images")
    ),
    _checked("co_broadcast", f"a: any {_A}, source_image: integer, {_STATUS}"),
    _checked("co_sum", f"a: numeric {_A}, {_RESULT}"),
    _checked("co_max", f"a: integer real character {_A}, {_RESULT}"),
    _checked("co_min", f"a: integer real character {_A}, {_RESULT}"),
    _subroutine(
        "co_reduce", f"a: any {_A}, operation: procedure, {_RESULT}", refine=_check_operation
    ),
    _checked("atomic_define", f"atom: integer logical out, value: like atom, {_STAT}"),
    _checked("atomic_ref", f"value: integer logical out, atom: integer logical, {_STAT}"),
    _checked(
        "atomic_cas",
        f"atom: integer logical inout, old: like atom out, compare: like atom, "
        f"new: like atom, {_STAT}",
    ),
    *(
        _checked(f"atomic_{name}", f"atom: integer inout, value: integer, {_STAT}")
        for name in _ATOMIC_OPERATIONS
    ),
    *(
        _checked(
            f"atomic_fetch_{name}",
            f"atom: integer inout, value: integer, old: integer out, {_STAT}",
        )
        for name in _ATOMIC_OPERATIONS
    ),
    _checked("event_query", f"event: event_type, count: integer out, {_STAT}"),
]

# No program can name these. SYNC IMAGES (*) has no `images`.
STATEMENTS = [
    _checked("sync all", _STATUS),
    _checked("sync memory", _STATUS),
    _checked("sync images", f"images?: integer shaped, {_STATUS}"),
    _checked("sync team", f"team: team_type, {_STATUS}"),
    _checked("form team", f"number: integer, team: team_type out, new_index?: integer, {_STATUS}"),
    _checked("change team", f"team: team_type, {_STATUS}"),
    _checked("end team", _STATUS),
    _checked("lock", f"lock: lock_type inout, acquired_lock?: logical out, {_STATUS}"),
    _checked("unlock", f"lock: lock_type inout, {_STATUS}"),
    _checked("critical", f"lock: lock_type inout, {_STATUS}"),
    _checked("end critical", "lock: lock_type inout"),
    _checked("event post", f"event: event_type inout, {_STATUS}"),
    _checked("event wait", f"event: event_type inout, until_count?: integer, {_STATUS}"),
    _checked("notify wait", f"notify: notify_type inout, until_count?: integer, {_STATUS}"),
    _subroutine("fail image", "", pure=True),
]
