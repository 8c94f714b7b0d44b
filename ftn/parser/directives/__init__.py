"""OpenMP and OpenACC directives: their tables, and the engine that reads them."""
