"""Importing, judging, costs and exporting.

Judges are imported inside the functions that need them, so that the other commands start quickly.
"""
