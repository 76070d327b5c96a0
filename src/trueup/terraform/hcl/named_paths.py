"""The files and folders that code names, as far as can be told without evaluating it."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

_STRING = re.compile(rb'(?<=["}])[\w./@+~ -]{1,400}(?=\\?"|\$\{)')


def named_paths(texts: Iterable[bytes], folders: Iterable[Path]) -> set[Path]:
    """Where each plain piece of a string would lead from each folder. Most lead nowhere."""
    pieces = {piece for text in texts for piece in _pieces(text)}
    return {Path(os.path.normpath(folder / piece)) for folder in folders for piece in pieces}


def _pieces(text: bytes) -> Iterator[str]:
    for found in _STRING.finditer(text):
        piece = os.fsdecode(found[0])
        if text[found.start() - 1] == ord("}"):
            piece = piece.lstrip("/")
        if not piece.startswith("/") and (piece.strip("./ ") or ".." in piece):
            yield piece
