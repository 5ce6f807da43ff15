"""The page about the judge."""
