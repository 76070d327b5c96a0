"""Call `keep_formatted` on edits, so that a file which passed `fmt -check` still passes."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from trueup.terraform.engine.session import EngineSession

# `fmt` goes by a file's ending, and Terragrunt's files are laid out by the same rules.
_FORMATTED_AS = {".tf": ".tf", ".tofu": ".tf", ".tfvars": ".tfvars", ".hcl": ".tfvars"}


def keep_formatted(session: EngineSession, edits: Mapping[Path, bytes]) -> dict[Path, bytes]:
    """Format each new file, and each that passed `fmt -check`. Others keep their own layout."""
    paths = [path for path in edits if path.suffix in _FORMATTED_AS]
    result = dict(edits)
    with tempfile.TemporaryDirectory(dir=session.private) as folder:
        copies = []
        for number, path in enumerate(paths):
            original = path.read_bytes() if path.exists() else b""
            old = Path(folder, f"old{number}{_FORMATTED_AS[path.suffix]}")
            new = old.with_stem(f"new{number}")
            old.write_bytes(original)
            new.write_bytes(edits[path])
            copies.append((path, original, old, new))
        if copies:
            session.run("fmt", folder)
        for path, original, old, new in copies:
            if old.read_bytes() == original:
                result[path] = new.read_bytes()
    return result
