"""`--explain=html`: the whole source with its notes, as one page that needs no other file."""

from collections.abc import Iterator, Sequence
from html import escape

from ftn.driver.explain.annotations import Listing, Note, printable
from ftn.driver.explain.output import HEADINGS

_STYLE = """
:root { color-scheme: light dark; --good: #1a7f37; --bad: #b35900; --plain: #3572b0; }
body { font: 15px/1.45 system-ui, sans-serif; margin: 2em auto; max-width: 76em; padding: 0 1em; }
pre { margin: 0; white-space: pre-wrap; font-size: 13px; }
pre a { display: inline-block; width: 6ch; color: gray; text-decoration: none; user-select: none; }
pre:target { background: #fd04; }
.note { margin: .2em 0 .3em 7ch; padding: .15em .7em; background: #8881; border-left: 3px solid; }
.good { border-color: var(--good); } .bad { border-color: var(--bad); }
.plain { border-color: var(--plain); }
th, td { padding: 0 1.5em 0 0; text-align: left; vertical-align: top; }
th { color: gray; font-weight: normal; }
"""


def as_page(path: str, listings: Sequence[Listing]) -> str:
    title = escape(printable(path))
    parts = ['<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">']
    parts += [f"<title>{title}</title>\n<style>{_STYLE}</style>\n</head>\n<body>\n<h1>{title}</h1>"]
    for position, listing in enumerate(listings):
        parts += _listing(listing, f"file{position}-" * bool(position) + "L", len(listings) > 1)
    if not listings:
        parts.append("<p>It has no loops and no directives.</p>")
    return "\n".join([*parts, "</body>\n</html>\n"])


def _listing(listing: Listing, anchor: str, is_titled: bool) -> Iterator[str]:
    if is_titled:
        yield f"<h2>{escape(listing.path)}</h2>"
    missed = [
        n for n, notes in sorted(listing.notes.items()) if any(x.tone == "bad" for x in notes)
    ]
    if missed:
        links = ", ".join(f'<a href="#{anchor}{n}">{n}</a>' for n in missed)
        yield f"<p>Lines where something stood in the way: {links}</p>"
    for n, line in enumerate(listing.lines, 1):
        yield f'<pre id="{anchor}{n}"><a href="#{anchor}{n}">{n}</a>{escape(line)}</pre>'
        yield from map(_note, listing.notes.get(n, ()))


def _note(note: Note) -> str:
    rows = [_row("th", HEADINGS), *(_row("td", cells) for cells in note.table)]
    table = f"<table>{''.join(rows)}</table>" if note.table else ""
    return f'<div class="note {note.tone}">{escape(note.text)}{table}</div>'


def _row(tag: str, cells: Sequence[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"
