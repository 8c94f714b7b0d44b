"""The runtime library, and the link that adds it to a program."""
