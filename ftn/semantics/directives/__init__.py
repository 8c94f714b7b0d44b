"""OpenMP directives, and what OpenACC shares with them. Devices are `ftn.semantics.offload`'s."""
