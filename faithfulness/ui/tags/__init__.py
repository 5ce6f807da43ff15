"""The Tags page, and the page of each tag."""
