"""The SQLite file. All SQL is here, in noun modules of plain functions that take an open database."""

from faithfulness.store.database import Store

__all__ = ["Store"]
