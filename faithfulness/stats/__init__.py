"""Estimates with 95% intervals. Pure functions on counts; docs/statistics.md has the methods.

SciPy is never imported, since it alone would double the time that a report takes to start.
"""
