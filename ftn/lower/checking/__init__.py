"""The checks that `-fcheck=` adds beyond bounds; docs/checking.md describes them."""
