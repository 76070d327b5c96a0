"""`OwnerLookup.of` finds an owner where policy names none: from tags, or else CODEOWNERS."""

import re
from collections.abc import Sequence
from pathlib import Path

from pathspec import GitIgnoreSpec

from trueup.config.folders import real_path, repository_of
from trueup.model.drift.finding import Finding
from trueup.model.errors import TrueupError
from trueup.model.estate.tags import tagged_owner

_PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
_LARGEST = 3_000_000  # GitHub's own limit
_SECTION = re.compile(r"\^?\[[^\]]+\](?:\[\d+\])?(?:\s+(.*))?")  # GitLab's, with default owners
_WORD = re.compile(r"(?:\\.|[^\s\\])+")

_Rule = tuple[GitIgnoreSpec, str | None]


class OwnerLookup:
    def __init__(self, root: Path, owner_tags: Sequence[str]) -> None:
        self._root = root
        self._owner_tags = owner_tags
        self._by_file: dict[str, str | None] = {}
        self._by_repository: dict[Path, list[_Rule]] = {}

    def of(self, finding: Finding) -> str | None:
        tagged = tagged_owner(finding.tags, self._owner_tags)
        if tagged or finding.location is None:
            return tagged
        file = finding.location.file
        if file not in self._by_file:
            self._by_file[file] = self.of_file(self._root / file)
        return self._by_file[file]

    def of_file(self, file: Path) -> str | None:
        """By the CODEOWNERS of the file's own repository, which may be one that trueup fetched."""
        file = real_path(file)
        top = repository_of(real_path(self._root))
        if not file.is_relative_to(top) or (repository_of(file.parent) / ".git").is_dir():
            top = repository_of(file.parent)
        if top not in self._by_repository:
            self._by_repository[top] = _rules_in(top)
        path = file.relative_to(top).as_posix()
        rules = reversed(self._by_repository[top])
        return next((owner for spec, owner in rules if spec.match_file(path)), None)


def _rules_in(top: Path) -> list[_Rule]:
    file = next((top / name for name in _PLACES if (top / name).is_file()), None)
    if file is None:
        return []
    if file.stat().st_size > _LARGEST:
        raise TrueupError(f"{file} is larger than 3 MB, the most that a forge reads")
    return _parse(file.read_text(encoding="utf-8-sig", errors="replace"))


def _parse(text: str) -> list[_Rule]:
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
