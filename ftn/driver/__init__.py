"""The `pyflang` command: reads the command line, runs the stages, and links."""
