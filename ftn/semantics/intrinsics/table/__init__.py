"""Every intrinsic procedure, one row each, in files by topic. `catalog` gathers them."""
