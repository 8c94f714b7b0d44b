"""--explain: each construct's variables, and how each loop runs."""

import os
import sys
from functools import partial

from ftn.driver.compiling.workers import Workers
from ftn.driver.explain import annotations, facts, kernels, output, page, vectorizer
from ftn.driver.terminal import is_terminal
from ftn.semantics.tree import Unit
from ftn.support.files import write_atomically
from ftn.support.options import Options


def explain(unit: Unit, options: Options, style: str) -> int:
    """In a process of its own, because LLVM's remarks cannot be turned off again."""
    with Workers() as workers:
        workers.start(unit.path, partial(_print, unit, options, style))
    return workers.status


def _print(unit: Unit, options: Options, style: str) -> int:
    procedures = facts.gather(unit, options)
    if style == "directives":
        text = output.as_text(unit.path, output.only_directives(procedures), vectors=False)
    else:
        vectorizer.add_outcomes(procedures, unit, options)
        if options.offload_arch is not None:
            kernels.add_shapes(procedures, unit, options)
        if style == "html":
            content = page.as_page(unit.path, annotations.listings(procedures))
            stem = os.path.splitext(os.path.basename(unit.path))[0]
            write_atomically(f"{stem}.explain.html", content.encode())
            return 0
        if style == "text" and is_terminal(sys.stdout):
            from ftn.driver.explain import screen

            screen.show(annotations.listings(procedures))
            return 0
        text = (output.as_json if style == "json" else output.as_text)(unit.path, procedures)
    stream = sys.stdout if style in ("text", "json") else sys.stderr
    stream.buffer.write(text.encode("utf-8", "surrogateescape"))
    stream.buffer.flush()
    return 0
