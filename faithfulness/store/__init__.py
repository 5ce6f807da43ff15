"""The SQLite file. All SQL is here, in noun modules of plain functions that take an open database."""

from sqlite_utils import Database

from faithfulness.store.database import Store

__all__ = ["Database", "Store"]
