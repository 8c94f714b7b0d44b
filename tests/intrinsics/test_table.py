from pathlib import Path

from ftn.ir.runtime import entry_point
from ftn.lower.intrinsics.dispatch import inline_lowering
from ftn.semantics.intrinsics.__main__ import lists
from ftn.semantics.intrinsics.catalog import ROWS, forms_of


def test_the_manual_lists_the_table():
    manual = Path(__file__).parents[2] / "docs" / "intrinsics.md"
    assert manual.read_text().endswith(lists())


def test_every_row_is_lowered_folded_or_rewritten():
    rows = [row for row in ROWS.values() if not row.generic and row.lower == "inline"]
    always_constant = [row for row in rows if row.category == "inquiry" and row.fold]
    missing = [row for row in rows if not inline_lowering(row.name) and not row.refine]
    assert [row.name for row in missing if row not in always_constant] == []
    assert {name for name in ROWS if inline_lowering(name)} <= {row.name for row in rows}


def test_runtime_rows_match_their_entry_points():
    for row in ROWS.values():
        if row.lower == "runtime":
            passed = [p for p in forms_of(row)[0].parameters if "result" not in p.words]
            assert len(entry_point(f"pyf_{row.name}").parameters) == len(passed), row.name
