"""Plan many imports together, and tell which import each error is about.

One bad resource fails a whole plan, and may even crash the provider. `ImportPlans.in_groups`
repeats a step in smaller groups until each crash has one culprit, within a limit on plans.
"""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from trueup.model.estate.workspace import Workspace
from trueup.model.remedies.imports import Import
from trueup.sources.workspaces.edits.proof import Edits, edited_session
from trueup.terraform import hcl
from trueup.terraform.engine.diagnostics import Diagnostic
from trueup.terraform.engine.session import EngineSession
from trueup.terraform.plan.document import Plan, Values, read_plan

MOST_PLANS = 60  # an import takes three or four; the rest are for finding what crashes a provider
_DRAFTED = re.compile(r'(?m)^resource "(\w+)" "(\w+)"')
_CRASHED = ("Plugin did not respond", "Request cancelled", "Plugin error")


@dataclass(slots=True)
class Attempt:
    """A plan as far as it got."""

    plan: Plan
    errors: dict[str, list[str]] = field(default_factory=dict)  # by the address of an import
    other_errors: list[str] = field(default_factory=list)
    has_crashed: bool = False


class ImportPlans:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.count = 0
        self.schemas: Values = {}  # of each resource type that has been read

    def read(self, edits: Edits, imports: Mapping[str, Import]) -> Attempt:
        """Plan bare `import` blocks. The engine's own draft is seldom valid, and is not kept."""
        with edited_session(self._workspace, edits) as session:
            draft = session.private / "draft.tf"
            document, errors = self._run(session, "-refresh=false", f"-generate-config-out={draft}")
            drafted = _DRAFTED.findall(draft.read_text()) if draft.exists() else []
            if any(item.resource_type not in self.schemas for item in imports.values()):
                shown = json.loads(session.run("providers", "schema", "-json"))
                for provider in shown.get("provider_schemas", {}).values():
                    self.schemas |= provider.get("resource_schemas", {})
        # The plan also holds a bare id for each resource whose read failed.
        plan = read_plan(document, self._workspace.secret_attributes)
        return _attempt(plan.narrowed(set(map(".".join, drafted))), errors, edits, imports)

    def plan(self, edits: Edits, imports: Mapping[str, Import], *, refresh: bool) -> Attempt:
        with edited_session(self._workspace, edits) as session:
            document, errors = self._run(session, f"-refresh={str(refresh).lower()}")
        plan = read_plan(document, self._workspace.secret_attributes)
        return _attempt(plan, errors, edits, imports)

    def in_groups(
        self, imports: Sequence[Import], step: Callable[[Sequence[Import]], Sequence[Import]]
    ) -> list[Import]:
        """`step` gives the imports that a crash kept it from. This gives those that cause one."""
        culprits: list[Import] = []
        groups = [imports] if imports else []
        while groups:
            group = groups.pop()
            rest = step(group) if self.count < MOST_PLANS else group
            if len(group) == 1 or self.count >= MOST_PLANS:
                culprits += rest
            else:
                groups += filter(None, _halves(rest))
        return culprits

    def _run(self, session: EngineSession, *flags: str) -> tuple[Values, Sequence[Diagnostic]]:
        self.count += 1
        return session.plan_despite_errors(flags)


def _attempt(
    plan: Plan, errors: Sequence[Diagnostic], edits: Edits, imports: Mapping[str, Import]
) -> Attempt:
    attempt = Attempt(plan)
    lines = {path.name: _lines(path, content) for path, content in edits.items() if errors}
    unread = {address: item for address, item in imports.items() if address not in plan.by_address}
    for error in errors:
        if error.message.startswith(_CRASHED):
            attempt.has_crashed = True
            continue
        address, argument = lines.get(error.file or "", {}).get(error.line or 0, (None, ""))
        address = error.address or address or _named_in(error, unread)
        said = error.message if argument in error.message else f"{error.message} ({argument})"
        if address and address in imports:
            attempt.errors.setdefault(address, []).append(said)
        else:
            attempt.other_errors.append(said)
    return attempt


def _halves(imports: Sequence[Import]) -> tuple[Sequence[Import], Sequence[Import]]:
    """Types stay together for as long as possible, since a crash is usually one type's."""
    types = sorted({item.resource_type for item in imports})
    if len(types) < 2:
        return imports[: len(imports) // 2], imports[len(imports) // 2 :]
    middle = types[len(types) // 2]
    first = [item for item in imports if item.resource_type < middle]
    return first, [item for item in imports if item.resource_type >= middle]


def _lines(path: Path, source: bytes) -> dict[int, tuple[str, str]]:
    """For each line, the address of its block and the name of the argument that starts on it."""
    found = {}
    texts = source.decode().split("\n")
    for block in hcl.parse(source, path).blocks:
        target = block.body.attributes["to"].text if block.type == "import" else None
        for line in range(block.line, block.node.end_point[0] + 2):
            name, is_set, _ = texts[line - 1].partition(" = ")
            argument = name.strip() if is_set and not target else ""
            found[line] = (target or ".".join(block.labels), argument)
    return found


def _named_in(error: Diagnostic, imports: Mapping[str, Import]) -> str | None:
    """An error from reading a resource has no address, but usually quotes its id."""
    named = [
        (len(item.import_id), address)
        for address, item in imports.items()
        if f'"{address}"' in error.message
        or any(form.format(item.import_id) in error.message for form in ("({})", '"{}"'))
    ]
    return max(named)[1] if named else None
