"""A `Patch` holds edits to the user's files. Every code fix is shown and written through it."""

import difflib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from trueup.config.folders import cache_folder
from trueup.model.errors import RefusedError, TrueupError
from trueup.model.remedies.refusal import UnsafeEditError
from trueup.model.secrets.known import NONE_KNOWN, KnownSecrets
from trueup.model.secrets.text import mask_text, secrets_in
from trueup.model.text import join_truncated


@dataclass(frozen=True, slots=True)
class Patch:
    root: Path
    originals: Mapping[Path, bytes | None]  # None for a file that is not there yet
    edits: Mapping[Path, bytes]
    secrets: KnownSecrets = field(default=NONE_KNOWN, repr=False)  # to keep out of its diff

    def __post_init__(self) -> None:
        """Every edit of code passes here, so no patch can exist that adds a secret to a file."""
        for path, content in self.edits.items():
            before = _lines(self.originals[path])
            known = set(before)
            added = "\n".join(line for line in _lines(content) if line not in known)
            if any(secret not in "\n".join(before) for secret in secrets_in(added)):
                raise UnsafeEditError(
                    f"the edit would write a secret into {self.name(path)}; make it by hand, "
                    "with a sensitive variable"
                )

    @staticmethod
    def against_disk(
        root: Path, edits: Mapping[Path, bytes], secrets: KnownSecrets = NONE_KNOWN
    ) -> "Patch":
        return Patch(root, {path: _content(path) for path in edits}, edits, secrets)

    def name(self, path: Path) -> str:
        return os.path.relpath(path, self.root)

    def masked_diff(self, prefixes: tuple[str, str] = ("", "")) -> list[str]:
        """The diff to show. It has no context, which might hold a secret that has no mark."""
        return [mask_text(line, self.secrets) for line in self.unmasked_diff(prefixes, context=0)]

    def unmasked_diff(self, prefixes: tuple[str, str], context: int) -> Iterator[str]:
        """The diff to hash. It must be neither shown nor stored."""
        for path, content in self.edits.items():
            old_name, new_name = (prefix + self.name(path) for prefix in prefixes)
            old_lines = _lines(self.originals[path])
            yield from difflib.unified_diff(
                old_lines, _lines(content), old_name, new_name, n=context, lineterm=""
            )

    def moved(self) -> list[str]:
        """The names of the files that someone has changed since they were read."""
        return [path.name for path in self.edits if _content(path) != self.originals[path]]

    def refuse_if_moved(self) -> None:
        if moved := self.moved():
            raise RefusedError(f"{join_truncated(moved)} changed in the meantime; run this again")

    def write(self, record: Callable[[str, str], None]) -> None:
        """Write every file or none. `record` takes each outcome and its reason, for the audit."""
        cache = cache_folder("repositories").resolve()
        if any(path.resolve().is_relative_to(cache) for path in self.edits):
            raise RefusedError(
                "that is trueup's own copy of a repository; open a pull request (--pr)"
            )
        record("intent", "")
        try:
            self.refuse_if_moved()
            self._replace_all()
        except RefusedError as refusal:
            record("failed", str(refusal))
            raise
        except OSError as error:
            record("failed", str(error))
            raise TrueupError(f"the edit could not be written: {error}") from None
        record("done", "")

    def _replace_all(self) -> None:
        with ExitStack() as undo:
            for path, content in self.edits.items():
                undo.callback(_restore, path, self.originals[path])
                _replace_file(path, content)
            undo.pop_all()


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _lines(content: bytes | None) -> list[str]:
    return [line.decode(errors="replace") for line in (content or b"").splitlines()]


def _restore(path: Path, original: bytes | None) -> None:
    if original is None:
        path.unlink(missing_ok=True)
    elif _content(path) != original:
        _replace_file(path, original)


def _replace_file(path: Path, content: bytes) -> None:
    """Swap in the new content, so that a crash leaves the old file or the new one, never a part."""
    path = path.resolve()  # a link stays a link
    if not path.exists():
        path.touch()
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=".trueup-")
    staged = Path(name)
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
        shutil.copymode(path, staged)
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)
