"""Lessons, their panes and browser script, snapshots and the command line."""
