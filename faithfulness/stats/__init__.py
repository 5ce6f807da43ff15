"""Estimates with 95% intervals. Pure functions on counts; docs/statistics.md has the methods.

Only the standard library is imported, since SciPy alone would double the time that a report takes to start.
"""
