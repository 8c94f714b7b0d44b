"""Intrinsic procedures. Most become inline IR, which fuses, vectorizes and runs on devices."""
