"""From OpenACC and OpenMP target to neutral operations, and from those to the host's cores."""
