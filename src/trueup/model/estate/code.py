"""What trueup reads from Terraform code without evaluating it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from trueup.model.drift.finding import Location

IGNORE_ALL = "all"


@dataclass(frozen=True, slots=True)
class Caller:
    """The place in the user's own code that brings a downloaded module in."""

    file: Path
    line: int
    variables: frozenset[str] = frozenset()  # those of the module that it calls


@dataclass(frozen=True, slots=True)
class ResourceCode:
    """One resource block, with its override files merged in."""

    file: Path
    line: int
    lines: Mapping[str, int] = field(default_factory=dict)  # each argument or block that it sets
    nullable: frozenset[str] = frozenset()  # those of them that may come out null or empty
    ignores: tuple[str, ...] = ()  # `ignore_changes` entries as written, or IGNORE_ALL alone
    ignores_at: tuple[Path, int] | None = None
    provisioners: tuple[str, ...] = ()  # their types
    is_pure: bool = False  # known to call nothing that gives a new value on each run
    caller: Caller | None = None  # set where the block is in a downloaded module

    def location(self, root: Path, attribute: str = "") -> Location:
        """Where the user can change it: the attribute's line, or the call of its module."""
        if self.caller:
            return Location(os.path.relpath(self.caller.file, root), self.caller.line)
        return Location(os.path.relpath(self.file, root), self.lines.get(attribute, self.line))
