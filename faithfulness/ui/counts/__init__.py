"""The Counts page."""
