"""The views of the Examples page."""
