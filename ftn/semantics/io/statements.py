"""Analyzing an I/O statement: its specifiers, its unit and its format."""

from ftn.parser import tree as syntax
from ftn.parser.files import parse_fragment
from ftn.semantics import tree
from ftn.semantics.compatibility import describe
from ftn.semantics.context import Context
from ftn.semantics.expressions.conversion import convert
from ftn.semantics.expressions.definability import require_definable
from ftn.semantics.expressions.operands import analyze_expression, analyze_scalar, analyze_value
from ftn.semantics.io import formats, items
from ftn.semantics.io.nodes import InputOutput, Style
from ftn.semantics.io.specifiers import SPECIFIERS, in_standard_terms, is_allowed, values_of
from ftn.semantics.statements.labels import reference_label
from ftn.semantics.tree import Category
from ftn.support.diagnostics import CompileError, did_you_mean
from ftn.support.source import Location

_Given = dict[str, syntax.Expr]

_STANDARD_UNITS = {"read": 5, "write": 6}
_NEED_FORMATTING = (
    "advance",
    "blank",
    "decimal",
    "delim",
    "pad",
    "round",
    "sign",
    "size",
    "leading_zero",
)
_EXCLUSIVE = (("fmt", "nml"), ("unit", "newunit"), ("rec", "pos"), ("rec", "end"), ("rec", "nml"))


def analyze_io(node: syntax.InputOutput, ctx: Context) -> tree.Stmt:
    size = None
    if node.keyword in ("encode", "decode"):
        node, size = _as_internal_transfer(node, ctx)
    given = _by_name(node, ctx)
    _check_combination(node, given)
    statement = InputOutput(node.loc, "iolength" if "iolength" in given else node.keyword)
    for name, value in given.items():
        if name in ("err", "end", "eor"):
            statement.branches[name] = _branch(name, value, ctx)
        elif SPECIFIERS[name].category is not None:
            _add_specifier(statement, name, value, node.keyword, ctx)
    _check_values(statement, ctx)
    if size is not None:
        statement.record_length, statement.unit = size, _buffer(given["unit"], node.keyword, ctx)
    elif "unit" in given:
        statement.unit = _unit(given["unit"], node.keyword, ctx)
    descriptors = _add_format(statement, given["fmt"], ctx) if "fmt" in given else None
    if "nml" in given:
        _add_group(statement, given["nml"], ctx)
    else:
        items.analyze_items(statement, node.items, ctx)
    if descriptors is not None:
        items.warn_of_mismatch(statement, descriptors, ctx)
    _check_transfer(statement, given, ctx)
    return statement


def _as_internal_transfer(
    node: syntax.InputOutput, ctx: Context
) -> tuple[syntax.InputOutput, tree.Expr]:
    """`encode (size, format, buffer)` is `write (buffer, format)`, to that many characters."""
    word = node.keyword.upper()
    ctx.diagnostics.nonstandard(node.loc, word)
    if len(node.specifiers) < 3 or any(each.name for each in node.specifiers[:3]):
        raise CompileError(node.loc, f"{word} needs a size, a format and a variable, in this order")
    size, format, buffer, *others = node.specifiers
    keyword = "write" if node.keyword == "encode" else "read"
    transfer = syntax.InputOutput(node.loc, keyword, [buffer, format, *others], node.items)
    return transfer, analyze_scalar(size.value, ctx, Category.INTEGER, f"the size of {word}")


def _buffer(node: syntax.Expr, keyword: str, ctx: Context) -> tree.Expr:
    buffer = analyze_expression(node, ctx)
    if not buffer.type.is_intrinsic or tree.has_vector_subscript(buffer):
        raise CompileError(buffer.loc, f"{describe(buffer)} cannot hold the characters here")
    if keyword == "write":
        require_definable(buffer, ctx)
    return buffer


def _group_named(node: syntax.Expr, ctx: Context) -> tree.Namelist | None:
    symbol = ctx.lookup(node.name, node.loc) if isinstance(node, syntax.Name) else None
    return symbol if isinstance(symbol, tree.Namelist) else None


def _by_name(node: syntax.InputOutput, ctx: Context) -> _Given:
    given: _Given = {}
    specifiers = node.specifiers
    if node.keyword == "open":
        specifiers = specifiers[:1] + [
            each for s in specifiers[1:] for each in in_standard_terms(s)
        ]
    for position, specifier in enumerate(specifiers):
        name = specifier.name
        if name is None:
            if position > (node.keyword in _STANDARD_UNITS):
                raise CompileError(specifier.loc, "this specifier needs its keyword")
            name = "fmt" if position else "unit"
        if name == "fmt" and _group_named(specifier.value, ctx):
            name = "nml"
        if not is_allowed(name, node.keyword):
            hint = did_you_mean(name, (n for n in SPECIFIERS if is_allowed(n, node.keyword)))
            message = f"{node.keyword.upper()} has no specifier '{name}'{hint}"
            raise CompileError(specifier.loc, message)
        if name in given:
            raise CompileError(specifier.loc, f"{name.upper()}= is given twice")
        given[name] = specifier.value
    return given


def _check_combination(node: syntax.InputOutput, given: _Given) -> None:
    def require(condition: object, message: str, name: str = "") -> None:
        if not condition:
            raise CompileError(given[name].loc if name else node.loc, message)

    for first, second in _EXCLUSIVE:
        if first in given and second in given:
            require(False, f"{second.upper()}= does not go with {first.upper()}=", second)
    if "iolength" in given:
        require(len(given) == 1, "IOLENGTH= goes with no other specifier")
    elif node.keyword == "inquire":
        require(("unit" in given) != ("file" in given), "INQUIRE needs either a unit or FILE=")
    elif "newunit" in given:
        require("file" in given or "status" in given, "NEWUNIT= needs FILE= or STATUS='SCRATCH'")
    else:
        require("unit" in given, f"{node.keyword.upper()} needs a unit")
    if node.items:
        require("nml" not in given, "a namelist group takes the place of a list of items")
        takes_items = node.keyword in _STANDARD_UNITS or "iolength" in given
        require(takes_items, f"{node.keyword.upper()} takes no list of items")
    if node.keyword == "read" and "eor" in given:
        require("advance" in given, "EOR= needs ADVANCE='NO'", "eor")


def _branch(name: str, node: syntax.Expr, ctx: Context) -> tree.Goto:
    if not isinstance(node, syntax.IntegerLiteral):
        raise CompileError(node.loc, f"{name.upper()}= needs a statement label")
    return tree.Goto(node.loc, reference_label(node.value, node.loc, ctx))


def _add_specifier(
    statement: InputOutput, name: str, node: syntax.Expr, keyword: str, ctx: Context
) -> None:
    row = SPECIFIERS[name]
    assert row.category is not None
    value = analyze_scalar(node, ctx, row.category, f"{name.upper()}=")
    if row.category is Category.CHARACTER and value.type.kind != 1:
        raise CompileError(value.loc, f"{name.upper()}= must have the default character kind")
    if keyword in row.set_by:
        require_definable(value, ctx)
        statement.results[name] = value
    else:
        statement.inputs[name] = value


def _report_failure(statement: InputOutput, loc: Location, message: str, ctx: Context) -> None:
    """Of a statement that is sure to fail. One that handles errors may be probing on purpose,
    and nvfortran leaves them all to run time."""
    is_handled = "iostat" in statement.results or "err" in statement.branches
    if is_handled or ctx.options.nvfortran_dialect:
        ctx.diagnostics.warning("io", loc, message)
    else:
        ctx.diagnostics.error(loc, message)


def _check_values(statement: InputOutput, ctx: Context) -> None:
    for name, value in statement.inputs.items():
        allowed = values_of(name, statement.action)
        if not allowed or not isinstance(value, tree.Constant):
            continue
        if value.value.rstrip().lower() not in allowed:
            choices = ", ".join(f"'{each}'" for each in allowed)
            _report_failure(statement, value.loc, f"{name.upper()}= must be one of {choices}", ctx)


def _unit(node: syntax.Expr, keyword: str, ctx: Context) -> tree.Expr:
    is_transfer = keyword in _STANDARD_UNITS
    if is_transfer and isinstance(node, syntax.Star):
        return tree.integer_constant(_STANDARD_UNITS[keyword], node.loc, tree.INTEGER4)
    unit = analyze_value(node, ctx)
    if unit.type.category is Category.INTEGER and not unit.shape:
        return unit
    if not is_transfer or unit.type.category is not Category.CHARACTER:
        also = ", '*' or a character variable" if is_transfer else ""
        raise CompileError(unit.loc, f"a unit must be a scalar integer{also}, not {describe(unit)}")
    if keyword == "write":
        require_definable(unit, ctx)
    if tree.has_vector_subscript(unit):
        raise CompileError(unit.loc, "an internal file cannot have a vector subscript")
    return unit


def _text(text: str, loc: Location) -> tree.Constant:
    type = tree.Type(Category.CHARACTER, 1, tree.integer_constant(len(text)))
    return tree.Constant(loc, type, (), text)


def _add_format(statement: InputOutput, node: syntax.Expr, ctx: Context) -> tuple[str, ...] | None:
    """Gives the format's data descriptors, if it is constant."""
    labels = ctx.labels
    if isinstance(node, syntax.Star):
        statement.style = Style.LIST
        return None
    statement.style = Style.FORMATTED
    if isinstance(node, syntax.IntegerLiteral):
        if node.value not in labels.formats:
            raise CompileError(node.loc, f"no FORMAT statement has label {node.value}")
        statement.format = _text(labels.formats[node.value], node.loc)
        return _check_format(statement, labels.formats[node.value], labels.defined[node.value], ctx)
    format = statement.format = analyze_value(node, ctx)
    if format.type.category is Category.CHARACTER:
        if format.type.kind != 1:
            format = statement.format = convert(format, tree.Type(Category.CHARACTER, 1), ctx)
        if isinstance(format, tree.Constant):
            return _check_format(statement, "".join(format.value), format.loc, ctx)
        return None
    # Old programs keep formats as Hollerith text in numeric arrays.
    if (
        not format.type.is_intrinsic
        or not (format.shape or tree.is_variable(format))
        or 0 in format.shape
    ):
        raise CompileError(format.loc, f"a format cannot be {describe(format)}")
    if format.type.category is Category.INTEGER and not format.shape and tree.whole_object(format):
        assigned = sorted(labels.assigned & labels.formats.keys())
        statement.assigned = {number: labels.formats[number] for number in assigned}
    if not statement.assigned:
        ctx.diagnostics.extension(format.loc, f"a format held in {format.type} is an extension")
    return None


def _check_format(
    statement: InputOutput, text: str, loc: Location, ctx: Context
) -> tuple[str, ...] | None:
    try:
        if "<" in text:
            return _add_variable_format(statement, text, loc, ctx)
        for feature in formats.features(text).items() if ctx.diagnostics.checks_standard else ():
            ctx.diagnostics.nonstandard(loc, *feature)
        return formats.data_descriptors(text)
    except formats.FormatError as error:
        rest = text[error.position :].rstrip()
        place = f"before '{rest[:20]}'" if rest else "at its end"
        _report_failure(statement, loc, f"in this format, {place}: {error}", ctx)
        return None


def _add_variable_format(
    statement: InputOutput, text: str, loc: Location, ctx: Context
) -> tuple[str, ...] | None:
    """In `(<n>i<w + 1>)` the expressions give way to their numbers: `(<0>i<1>)`."""
    spans = formats.expressions(text)
    if not spans:
        return formats.data_descriptors(text)
    ctx.diagnostics.nonstandard(loc, "a variable format expression")
    pieces, end = [], 0
    for number, (start, stop) in enumerate(spans):
        value = analyze_value(parse_fragment(text[start:stop], loc, ctx.options), ctx)
        if value.shape or value.type.category not in (Category.INTEGER, Category.REAL):
            raise CompileError(
                loc, f"'<{text[start:stop]}>' must be a number, not {describe(value)}"
            )
        statement.format_values.append(convert(value, tree.INTEGER4, ctx))
        pieces.append(f"{text[end:start]}{number}")
        end = stop
    statement.format = _text("".join(pieces) + text[end:], loc)
    return None


def _add_group(statement: InputOutput, node: syntax.Expr, ctx: Context) -> None:
    group = _group_named(node, ctx)
    if group is None:
        raise CompileError(node.loc, "NML= needs the name of a namelist group")
    statement.style = Style.NAMELIST
    statement.format = _text(group.name, node.loc)
    items.analyze_group(statement, group, node.loc, ctx)


def _check_transfer(statement: InputOutput, given: _Given, ctx: Context) -> None:
    style, is_internal = statement.style, statement.internal_file is not None
    if ctx.procedure and ctx.procedure.pure and not is_internal and "iolength" not in given:
        message = f"'{ctx.procedure.name}' is pure, so it can only use internal files"
        raise CompileError(statement.loc, message)
    if statement.action not in _STANDARD_UNITS:
        return
    if is_internal and style is Style.UNFORMATTED:
        raise CompileError(statement.loc, "an internal file needs a format")
    mode = statement.inputs.get("asynchronous")
    if mode is not None and not isinstance(mode, tree.Constant):
        raise CompileError(mode.loc, "in a READ or WRITE, ASYNCHRONOUS= must be a constant")
    if "id" in given and (mode is None or mode.value.rstrip().lower() != "yes"):
        raise CompileError(given["id"].loc, "ID= needs ASYNCHRONOUS='yes'")
    is_standard = isinstance(given["unit"], syntax.Star)
    for name, value in given.items():
        if name in ("rec", "pos") and (is_internal or is_standard):
            raise CompileError(value.loc, f"{name.upper()}= needs a unit number")
        if name in _NEED_FORMATTING and style is Style.UNFORMATTED:
            raise CompileError(value.loc, f"{name.upper()}= needs a format")
        if (name, style, statement.action) == ("advance", Style.LIST, "write"):
            ctx.diagnostics.extension(value.loc, "ADVANCE= with no explicit format is an extension")
        elif (name == "advance" and style > Style.FORMATTED) or (name, style) == (
            "rec",
            Style.LIST,
        ):
            raise CompileError(value.loc, f"{name.upper()}= needs an explicit format")
        if name == "advance" and is_internal:
            raise CompileError(value.loc, "ADVANCE= does not go with an internal file")
