"""OpenACC and OpenMP target, as device operations around the constructs of each language."""

from ftn.lower.offload import compute, data, declared, loops
from ftn.lower.offload.compute import lower_concurrent

__all__ = ["lower_concurrent"]
