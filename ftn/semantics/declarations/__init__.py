"""Program units and their specification parts.

A specification part is read twice. The first reading gathers what is said about each name, in
whatever order; the second builds the symbols, each when it is first needed, so that a declaration
may rest on a later one.
"""
