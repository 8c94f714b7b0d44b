"""Parses each statement of a file and hands it to the block builder."""

from contextlib import suppress

from ftn.parser import standards, tree
from ftn.parser.blocks import builder
from ftn.parser.blocks.nesting import Nesting, TooDeepError
from ftn.parser.directives import cuda, hints, reader, simd
from ftn.parser.syntax import dots, engine, markers
from ftn.parser.syntax.classifier import classify
from ftn.parser.syntax.tokens import Tokens
from ftn.parser.text.statements import Statement
from ftn.support.diagnostics import CompileError, Diagnostics

MAX_ERRORS = 100

# What END closes, for each keyword that opens something.
_OPENERS = {
    **{word: word for word in ("program", "module", "submodule", "subroutine", "function")},
    **{word: word for word in ("do", "associate", "interface", "enum", "enumeration type")},
    **{word: word for word in ("structure", "union", "map")},
    **{f"select {word}": "select" for word in ("case", "type", "rank")},
    "<definition>": "type",
}


def parse_units(statements: list[Statement], diagnostics: Diagnostics) -> list[tree.Unit]:
    nesting = Nesting(diagnostics)
    lines = statements[0].sources.hints if statements else []
    advice = hints.Hints(lines) if lines else None
    with suppress(TooDeepError):
        for statement in statements:
            try:
                node = (_directive if statement.language else _statement)(statement, nesting)
                if advice and not statement.language:
                    advice.apply(statement, getattr(node, "construct", None))
                if node:
                    builder.add(nesting, node)
            except CompileError as error:
                diagnostics.add(error.diagnostic)
                if sum(item.severity == "error" for item in diagnostics.items) >= MAX_ERRORS:
                    return nesting.units
        if nesting.frames:
            nesting.unwind_to(None, nesting.frames[-1].loc)
    return nesting.units


def _statement(statement: Statement, nesting: Nesting) -> tree.Stmt:
    written = statement.code
    if "." in written:
        statement.code = dots.with_fields(written)
    tokens = Tokens(statement)
    try:
        node = _parsed(tokens, nesting)
    except CompileError as error:
        # It may make sense with more of its dots taken to select fields.
        statement.code, failed = dots.with_fields(written, is_eager=True), tokens
        try:
            node = _parsed(tokens := Tokens(statement), nesting)
        except CompileError:
            _recover(failed, nesting, error)
            raise error from None
    node.label = statement.label
    if nesting.diagnostics.checks_standard:
        standards.check(node, tokens.items, nesting.diagnostics)
    return node


def _parsed(tokens: Tokens, nesting: Nesting) -> tree.Stmt:
    classify(tokens, nesting.position())
    node: tree.Stmt = engine.parse(tokens)
    return node


def _recover(tokens: Tokens, nesting: Nesting, error: CompileError) -> None:
    """Guess from its keywords what a statement with an error would have opened."""
    statement = tokens.statement
    kinds = [kind for kind, _, _ in tokens.items if kind != "CONSTRUCT_NAME"]
    opened = next((_OPENERS[kind] for kind in kinds if kind in _OPENERS), "")
    first, code = kinds[0] if kinds else "", statement.code
    if first == "if" and code.endswith("then"):
        opened = first
    elif first in ("if", "where", "forall") and "(" in code:
        opened = first if statement.skip_brackets(code.index("(")) == len(code) else ""
        opened = opened if code.endswith(")") and "call" not in code else ""
    builder.add_damaged(nesting, opened, error.diagnostic.loc, statement.label)


def _directive(statement: Statement, nesting: Nesting) -> tree.Stmt | None:
    if statement.language == "gcc":
        return _compiler_directive(statement)
    if statement.language == "ignore_tkr":
        return cuda.read_ignore_tkr(statement)
    if statement.language == "cuf":
        return cuda.read_kernel_do(statement)
    simd_only = statement.language == "omp" and not statement.sources.options.openmp
    if simd_only and not simd.may_matter(statement.code):
        return None
    try:
        node = reader.read(statement)
    except CompileError:
        nesting.tolerate_end_directives = True
        if statement.code.startswith("end") and nesting.frames:
            nesting.frames[-1].damaged |= isinstance(nesting.frames[-1].node, tree.Directive)
        raise
    if simd_only:
        directive = node.directive if isinstance(node, markers.EndDirective) else node
        assert isinstance(directive, tree.Directive)
        if not simd.reduce_to_simd(directive, (frame.node for frame in nesting.frames)):
            return None
    return node


def _compiler_directive(statement: Statement) -> tree.Stmt | None:
    """The other `!GCC$` lines are advice, which `hints` reads."""
    if not statement.code.startswith("attributes"):
        return None
    tokens = Tokens(statement)
    tokens.keyword("attributes", len("attributes"))
    tokens.scan(len(statement.code))
    node: tree.Stmt = engine.parse(tokens)
    return node
