"""Audits, and all that is estimated from reviews."""
