"""Warnings about data races and misplaced private copies, each with the clause that mends it.

One sweep of a procedure lists its accesses (`sweep`); three checks read the list. What cannot be
shown to be a mistake passes in silence.
"""
