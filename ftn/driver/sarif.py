"""Gathers all the messages of a command into one SARIF 2.1.0 log.

Workers, the C compiler and the linker all write to standard error, so that is captured. A
diagnostic travels through it as one line of JSON, and any other text becomes a notification.
"""

import json
import os
import sys
import tempfile
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from ftn import __version__
from ftn.driver.failures import guarded
from ftn.driver.invocation import Invocation
from ftn.driver.report import readable
from ftn.support.diagnostics import Diagnostic
from ftn.support.files import write_atomically
from ftn.support.source import Location
from ftn.support.warnings import WARNINGS

_Object = dict[str, Any]
_MARK = "\x1e"  # starts a line that holds a result


def run(work: Callable[[], int], invocation: Invocation) -> int:
    invocation.render = _record
    with tempfile.TemporaryFile("a+", errors="replace") as captured:
        original = os.dup(2)
        os.dup2(captured.fileno(), 2)
        try:
            status = guarded(work)
        finally:
            sys.stderr.flush()
            os.dup2(original, 2)
            os.close(original)
        captured.seek(0)
        lines = captured.read().split("\n")
    results = [json.loads(line[1:]) for line in lines if line.startswith(_MARK)]
    others = [line for line in lines if line and not line.startswith(_MARK)]
    text = json.dumps(_log(results, others, status)) + "\n"
    if invocation.diagnostics_format == "sarif-file" and invocation.inputs:
        write_atomically(os.path.basename(invocation.inputs[0].path) + ".sarif", text.encode())
        text = "".join(f"{line}\n" for line in others)
    sys.stderr.write(text)
    return status


def _log(results: list[_Object], others: list[str], status: int) -> _Object:
    names = sorted({result["ruleId"] for result in results})
    rules = [{"id": name, "shortDescription": {"text": _subject(name)}} for name in names]
    level = "error" if status else "note"
    notifications = [{"level": level, "message": {"text": "\n".join(others)}}] if others else []
    invocation = {"executionSuccessful": not status, "toolExecutionNotifications": notifications}
    return {
        "version": "2.1.0",
        "runs": [
            {
                "tool": {"driver": {"name": "pyflang", "version": __version__, "rules": rules}},
                "invocations": [invocation],
                "originalUriBaseIds": {"PWD": {"uri": _uri(os.path.join(os.getcwd(), ""))}},
                "columnKind": "unicodeCodePoints",
                "results": results,
            }
        ],
    }


def _subject(rule: str) -> str:
    row = WARNINGS.get(rule.removeprefix("-W"))
    return row.subject if row else "an invalid program"


def _record(diagnostic: Diagnostic) -> str:
    notes = []
    includer = diagnostic.loc.file.included_from
    while includer is not None:
        notes.append((includer, "included from here"))
        includer = includer.file.included_from
    result = {
        "ruleId": f"-W{diagnostic.name}" if diagnostic.name else "error",
        "level": diagnostic.severity,
        "message": {"text": diagnostic.message},
        "locations": [_location(diagnostic.loc)] if diagnostic.loc.line else [],
        "relatedLocations": [
            {"id": number, "message": {"text": text}, **_location(loc)}
            for number, (loc, text) in enumerate([*notes, *diagnostic.notes])
        ],
    }
    return f"{_MARK}{json.dumps(result)}\n"


def _uri(path: str) -> str:
    return "file://" * os.path.isabs(path) + quote(os.fsencode(path))


def _location(loc: Location) -> _Object:
    if not loc.line:
        return {}
    path, line = loc.file.path, "".join(loc.file.lines[loc.line - 1 : loc.line])
    start = max(loc.column - 1, 0)
    first, last = (len(readable(line[:end].ljust(end))) + 1 for end in (start, start + loc.length))
    artifact = {"uri": _uri(path)} | ({} if os.path.isabs(path) else {"uriBaseId": "PWD"})
    region = {"startLine": loc.line, "startColumn": first, "endColumn": last}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}
