"""Errors that reach the user as a message, never as a traceback.

Raise `TrueupError` for anything that the user can act on. The CLI prints it and exits 1, or 3 for a
`RefusedError`.
"""

import traceback
from pathlib import Path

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


def own_fault(error: Exception) -> str:
    """Describe an error that trueup did not expect, without its text, which may be a value."""
    package = Path(__file__).parents[1]
    frames = traceback.extract_tb(error.__traceback__)
    last = [frame for frame in frames if Path(frame.filename).is_relative_to(package)][-1]
    place = f"{Path(last.filename).relative_to(package)}:{last.lineno}"
    return f"trueup has a bug ({type(error).__name__} at {place}); please report it"
