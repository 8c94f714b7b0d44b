"""From the typed tree to high-level IR. It starts in `program`."""
