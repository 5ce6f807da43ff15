"""The Runs page, and importing a file."""
