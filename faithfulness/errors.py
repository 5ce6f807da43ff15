"""Errors written for users. Each message names the cause and the remedy, as plain text."""

from faithfulness.i18n import _


class UserError(Exception):
    """The request was refused, and nothing was written."""


class JudgeError(UserError):
    """The judge cannot go on, whatever the row: a wrong key, a dead endpoint, no encoder."""


def explain(error: Exception) -> str:
    if isinstance(error, UserError):
        return str(error)
    return _("Something unexpected went wrong. Try again; the server's log has the details.")
