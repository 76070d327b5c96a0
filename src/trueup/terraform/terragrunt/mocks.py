"""Tell whether Terragrunt gave a unit mock outputs in place of a dependency's real ones.

A plan on mock values shows them as what the code declares, and a revert would write them.
"""

import os
import re
from collections.abc import Collection
from pathlib import Path

from trueup.model.text import join_truncated
from trueup.terraform.terragrunt.units import MockedDependency, Unit

_NO_OUTPUTS = re.compile(r"Config (.+?) is a dependency of (.+?) that has no outputs")


def why_mocked(unit: Unit, start: Path, log: str, real_outputs: Collection[str]) -> str | None:
    """`log` is Terragrunt's, run in `start`. `real_outputs` are the names that it was given."""
    empty = {
        _folder(start, dependency)
        for dependency, user in _NO_OUTPUTS.findall(log)
        if _folder(start, user) in {_folder(start, str(file)) for file in unit.files}
    }
    text = " ".join(file.read_text(errors="replace") for file in unit.files if file.is_file())
    for mocked in unit.mocked:
        used = _used_outputs(mocked, text)
        is_empty = mocked.folder.resolve() in empty if mocked.folder else bool(empty)
        if used and is_empty:
            lacks = "has no outputs"
        elif mocked.merges and (missing := used.intersection(mocked.names) - {*real_outputs}):
            lacks = f"has no output {join_truncated(sorted(missing))}"
        else:
            continue
        return (
            f"its dependency {mocked.name} {lacks}, so a plan would compare the cloud with "
            "`mock_outputs`. Apply the dependency, or check that its state can be read"
        )
    return None


def _folder(start: Path, config_file: str) -> Path:
    return Path(os.path.realpath((start / config_file).parent))


def _used_outputs(mocked: MockedDependency, text: str) -> set[str]:
    """The outputs that the unit's files name. Where they take the whole object, all of them."""
    uses = re.findall(rf"\bdependency\.{re.escape(mocked.name)}\.outputs(?:\.([\w-]+))?", text)
    return {*uses, *mocked.names} if "" in uses else set(uses)
