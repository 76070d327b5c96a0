"""Who owns a finding that policy gave no owner: its tags say, or else CODEOWNERS."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from pathspec import GitIgnoreSpec

from trueup.config.folders import real_path
from trueup.model.drift.finding import Finding
from trueup.model.errors import TrueupError

_PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
_LARGEST = 3_000_000  # GitHub's own limit
_SECTION = re.compile(r"\^?\[[^\]]+\](?:\[\d+\])?(?:\s+(.*))?")  # GitLab's, with default owners
_WORD = re.compile(r"(?:\\.|[^\s\\])+")


class OwnerLookup:
    def __init__(self, root: Path, owner_tags: Sequence[str]) -> None:
        self._root = root
        self._owner_tags = [tag.casefold() for tag in owner_tags]
        self._by_file: dict[str, str | None] = {}

    def of(self, finding: Finding) -> str | None:
        tags = {key.casefold(): value.strip() for key, value in finding.tags.items()}
        tagged = next(filter(None, map(tags.get, self._owner_tags)), None)
        if tagged or finding.location is None:
            return tagged
        file = finding.location.file
        if file not in self._by_file:
            self._by_file[file] = self._code_owner(real_path(self._root / file))
        return self._by_file[file]

    def _code_owner(self, file: Path) -> str | None:
        if not file.is_relative_to(self._top):
            return None
        path = file.relative_to(self._top).as_posix()
        return next((owner for spec, owner in reversed(self._rules) if spec.match_file(path)), None)

    @cached_property
    def _top(self) -> Path:
        root = self._root.resolve()
        return next((f for f in (root, *root.parents) if (f / ".git").exists()), root)

    @cached_property
    def _rules(self) -> list[tuple[GitIgnoreSpec, str | None]]:
        file = next((self._top / name for name in _PLACES if (self._top / name).is_file()), None)
        if file is None:
            return []
        if file.stat().st_size > _LARGEST:
            raise TrueupError(f"{file} is larger than 3 MB, the most that a forge reads")
        return _parse(file.read_text(encoding="utf-8-sig", errors="replace"))


def _parse(text: str) -> list[tuple[GitIgnoreSpec, str | None]]:
    rules = []
    defaults: list[str] = []
    for line in text.splitlines():
        line = re.sub(r"(^|\s)#.*", "", line).strip()
        if section := _SECTION.fullmatch(line):
            defaults = (section[1] or "").split()
        elif (words := _WORD.findall(line)) and not line.startswith("!"):
            # Unlike in .gitignore, `docs/*` stops at the folder's own files.
            deeper = [f"!{words[0]}/**"] if words[0].endswith("/*") else []
            try:
                spec = GitIgnoreSpec.from_lines([words[0], *deeper])
            except ValueError:
                continue  # the forges skip a line that they cannot read
            rules.append((spec, next(iter(words[1:] or defaults), None)))
    return rules
