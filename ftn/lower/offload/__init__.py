"""OpenACC and OpenMP target, as device operations around the constructs of each language."""

from ftn.lower.offload import compute, data, declared, loops, results

__all__ = ["compute", "data", "declared", "loops", "results"]
