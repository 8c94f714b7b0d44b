"""The loop optimizer. `docs/optimizer.md` describes its layers."""
