"""Errors that reach the user as a message, never as a traceback.

Raise `TrueupError` for anything that the user can act on. The CLI prints it and exits 1, or 3 for a
`RefusedError`.
"""

from trueup.model.secrets.text import mask_text


class TrueupError(Exception):
    """Bad input or a failed dependency. The message names the cause and, if known, the fix."""

    exit_code = 1

    def __str__(self) -> str:
        """Masked here, because a message goes on to terminals, pages, logs and the store."""
        return mask_text(super().__str__())


class RefusedError(TrueupError):
    """A guard or the policy refused a write. Nothing was changed."""

    exit_code = 3
