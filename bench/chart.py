"""Draws docs/performance.svg from the first table of docs/performance.md."""

import re
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
LEFT, WIDTH, ROW, TOP = 270, 360, 26, 34


def first_table() -> list[tuple[str, float]]:
    """Each row's name, and the ratio in its second column."""
    table = re.search(r"(^\|.*\n)+", (DOCS / "performance.md").read_text(), re.MULTILINE)
    assert table is not None
    rows = re.findall(r"^\| (.*?) \| ([\d.]+) \|", table[0], re.MULTILINE)
    return [(name.replace("`", ""), float(ratio)) for name, ratio in rows]


def main() -> None:
    rows = first_table()
    scale, bottom = WIDTH / max(ratio for _, ratio in rows), TOP + ROW * len(rows)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {LEFT + WIDTH + 50} {bottom + 26}" '
        'font-family="sans-serif" font-size="13" fill="#222">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="10" y="20" font-weight="bold">Speed over the faster of gfortran and flang</text>',
    ]
    for number, (name, ratio) in enumerate(rows):
        y, length = TOP + ROW * number, round(ratio * scale)
        lines += [
            f'<text x="{LEFT - 8}" y="{y + 14}" text-anchor="end">{name}</text>',
            f'<rect x="{LEFT}" y="{y}" width="{length}" height="19" fill="#3b75af"/>',
            f'<text x="{LEFT + length + 6}" y="{y + 14}">{ratio:.2f}</text>',
        ]
    level = LEFT + round(scale)
    lines += [
        f'<path d="M{level} {TOP - 4}V{bottom}" stroke="#222" stroke-dasharray="3"/>',
        f'<text x="{level}" y="{bottom + 16}" text-anchor="middle">equal</text>',
    ]
    (DOCS / "performance.svg").write_text("\n".join([*lines, "</svg>", ""]))


if __name__ == "__main__":
    main()
