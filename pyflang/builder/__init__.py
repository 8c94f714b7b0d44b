"""Builds a library for Python: its sources, the glue, and the description of what it offers.

This runs in a process of its own. So it starts as quickly as the compiler's command does, and
never forks a notebook's kernel with its threads.
"""
