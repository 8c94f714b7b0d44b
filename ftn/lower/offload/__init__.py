"""OpenACC and OpenMP target, as device operations around the constructs of each language."""
