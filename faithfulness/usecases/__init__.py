"""What a person can do, once for both the pages and the command line.

Judges are imported inside the functions that need them, so that the other commands start quickly.
"""
