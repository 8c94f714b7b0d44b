"""From source text to the syntax tree. It starts in `files`."""
