"""Errors that reach the user as a message, never as a traceback."""


class TrueupError(Exception):
    """Bad input or a failed dependency. The message names the cause and, if known, the fix."""

    exit_code = 1


class RefusedError(TrueupError):
    """A guard or the policy refused a write. Nothing was changed."""

    exit_code = 3
