"""Clocks, random numbers, the command line, and the usual vendor calls to the operating system."""

from functools import partial

import ftn
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.fold.constants import make_constant
from ftn.semantics.intrinsics.building import intrinsic
from ftn.semantics.intrinsics.rows import elemental, impure, inquiry, subroutine
from ftn.semantics.intrinsics.signature import argument_error
from ftn.support.source import as_source_text

SEED_SIZE = 8

_subroutine = partial(subroutine, lower="runtime")
_function = partial(impure, lower="runtime")


def _check_size(size: int, call: tree.IntrinsicCall, ctx: Context) -> None:
    for keyword, argument in call.arguments.items():
        if argument.shape and (argument.shape[0] or size) < size:
            raise argument_error(
                call.name, keyword, argument, f"must have at least {size} elements"
            )


def _at_most_one(call: tree.IntrinsicCall) -> None:
    """An optional dummy may turn out to be absent."""
    wholes = {keyword: tree.whole_object(each) for keyword, each in call.arguments.items()}
    given = [keyword for keyword, whole in wholes.items() if not (whole and whole.optional)]
    if len(given) > 1:
        complaint = f"cannot go with '{given[0]}'"
        raise argument_error(call.name, given[1], call.arguments[given[1]], complaint)


def _handler_address(call: tree.IntrinsicCall, ctx: Context) -> None:
    handler = call.arguments["handler"]
    if handler.type.category is tree.Category.PROCEDURE:
        call.arguments["handler"] = intrinsic("loc", ctx, handler)


def _compiler_text(call: tree.IntrinsicCall, ctx: Context) -> tree.Expr:
    is_version = call.name == "compiler_version"
    text = f"pyflang {ftn.__version__}" if is_version else ctx.options.command_line
    return make_constant(call.loc, call.type, (), [as_source_text(text)])


_TEXT_STATUS = "length?: integer out, status?: integer out"
_ERRMSG = "errmsg?: text inout assigned"
_STATUS = "status?: integer result -> integer4"
_HANDLER = f"handler: integer procedure, {_STATUS}"
_TWO_PATHS = f"path1: text, path2: text, {_STATUS}"
_FILE_STATUS = f"name: text, values: integer vector out, {_STATUS}"
_TIMES = "values: real vector out, time?: real result -> real4"
_BROKEN_DOWN_TIME = "time: integer, values: integer vector out"

ROWS = [
    subroutine("random_number", "harvest: real unsigned shaped out"),
    _subroutine(
        "random_seed",
        "size?: integer out, put?: integer vector, get?: integer vector out",
        refine=partial(_check_size, SEED_SIZE),
        check=_at_most_one,
    ),
    _subroutine("random_init", "repeatable: logical, image_distinct: logical"),
    _subroutine("cpu_time", "time: real out"),
    _subroutine(
        "system_clock",
        "count?: integer out, count_rate?: integer real out, count_max?: integer out",
    ),
    _subroutine(
        "date_and_time",
        "date?: text out assigned, time?: text out assigned, zone?: text out assigned, "
        "values?: integer vector out",
        refine=partial(_check_size, 8),
    ),
    inquiry("command_argument_count", "-> integer", lower="runtime"),
    _subroutine("get_command", f"command?: text out assigned, {_TEXT_STATUS}, {_ERRMSG}"),
    _subroutine(
        "get_command_argument",
        f"number: integer, value?: text out assigned, {_TEXT_STATUS}, {_ERRMSG}",
    ),
    _subroutine(
        "get_environment_variable",
        f"name: text, value?: text out assigned, {_TEXT_STATUS}, trim_name?: logical, {_ERRMSG}",
    ),
    _subroutine(
        "execute_command_line",
        "command: text, wait?: logical, exitstat?: integer inout, cmdstat?: integer out, "
        "cmdmsg?: text inout assigned",
    ),
    elemental("is_iostat_end", "i: integer -> logical", lambda k, i: i == -1),
    elemental("is_iostat_eor", "i: integer -> logical", lambda k, i: i == -2),
    _subroutine("getarg", "pos: integer, value: text out"),
    _subroutine("getenv", "name: text, value: text out"),
    _subroutine("getlog", "c: text out"),
    _subroutine("abort", ""),
    _subroutine("backtrace", ""),
    _subroutine("exit", "status?: integer"),
    _subroutine("flush", "unit?: integer"),
    _subroutine("sleep", "seconds: integer"),
    _subroutine("srand", "seed: integer"),
    _subroutine("perror", "string: text"),
    _subroutine("gerror", "result: text out"),
    _subroutine("idate", "values: integer vector out"),
    _subroutine("itime", "values: integer vector out"),
    _subroutine("ltime", _BROKEN_DOWN_TIME),
    _subroutine("gmtime", _BROKEN_DOWN_TIME),
    _subroutine("free", "ptr: integer"),
    _function("malloc", "size: integer -> integer8"),
    _function("rand", "flag?: integer -> real4"),
    _function("irand", "flag?: integer -> integer4"),
    _function("time", "-> integer4"),
    _function("time8", "-> integer8"),
    _function("mclock", "-> integer4"),
    _function("mclock8", "-> integer8"),
    _function("secnds", "x: real -> real4"),
    _function("second", "time?: real result -> real4"),
    _function("etime", _TIMES),
    _function("dtime", _TIMES),
    _function("fdate", "date?: text result -> string"),
    _function("ctime", "time: integer, result?: text result -> string"),
    _function("getpid", "-> integer4"),
    _function("getuid", "-> integer4"),
    _function("getgid", "-> integer4"),
    _function("ierrno", "-> integer4"),
    _function("isatty", "unit: integer -> logical"),
    _function("fnum", "unit: integer -> integer4"),
    _function("ftell", "unit: integer, offset?: integer result -> integer8"),
    _function("fseek", f"unit: integer, offset: integer, whence: integer, {_STATUS}"),
    _function("fget", f"c: text out, {_STATUS}"),
    _function("fput", f"c: text, {_STATUS}"),
    _function("fgetc", f"unit: integer, c: text out, {_STATUS}"),
    _function("fputc", f"unit: integer, c: text, {_STATUS}"),
    _function("fstat", f"unit: integer, values: integer vector out, {_STATUS}"),
    _function("chmod", f"name: text, mode: text, {_STATUS}"),
    _function("system", f"command: text, {_STATUS}"),
    _function("getcwd", f"c: text out, {_STATUS}"),
    _function("hostnm", f"c: text out, {_STATUS}"),
    _function("chdir", f"name: text, {_STATUS}"),
    _function("unlink", f"path: text, {_STATUS}"),
    _function("rename", _TWO_PATHS),
    _function("link", _TWO_PATHS),
    _function("symlnk", _TWO_PATHS),
    _function("access", "name: text, mode: text -> integer4"),
    _function("stat", _FILE_STATUS),
    _function("lstat", _FILE_STATUS),
    _function("kill", f"pid: integer, sig: integer, {_STATUS}"),
    _function("signal", f"number: integer, {_HANDLER}", refine=_handler_address),
    _function("alarm", f"seconds: integer, {_HANDLER}", refine=_handler_address),
    _function("ttynam", "unit: integer, name?: text result -> string"),
    _function("umask", "mask: integer, old?: integer result -> integer4"),
]

ISO_FORTRAN_ENV = [
    inquiry("compiler_version", "-> string", refine=_compiler_text),
    inquiry("compiler_options", "-> string", refine=_compiler_text),
]
