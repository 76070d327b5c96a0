"""Patterns with which trueup.yaml names targets."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from trueup.model.estate.target import Target


def matches_any(patterns: Iterable[str], name: str) -> bool:
    """Whether a pattern fits the target's name or, for a workspace, its folder."""
    target = Target.parse(name)
    spellings = [name.removeprefix("./"), target.folder] if target.is_workspace else [name]
    return any(
        fnmatchcase(spelling, pattern.removeprefix("./").rstrip("/") or ".")
        for pattern in patterns
        for spelling in spellings
    )
