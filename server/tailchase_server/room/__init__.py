"""A room as data: its state and its transitions.

Nothing here reads a clock, touches a socket or starts a task. A transition that depends on the time
is given it as `now`, in seconds on any clock that never runs backwards.
"""
