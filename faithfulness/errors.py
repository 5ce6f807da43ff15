"""Errors written for users. Each message names the cause and the remedy, as plain text."""


class UserError(Exception):
    """The request was refused, and nothing was written."""


class JudgeError(UserError):
    """The judge cannot go on, whatever the row: a wrong key, a dead endpoint, no encoder."""
