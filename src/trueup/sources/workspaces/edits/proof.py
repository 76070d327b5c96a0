"""Prove an edit with two plans: after it the drift is gone, and nothing else has changed.

Open `plan_before`, draft the edit with its `editor`, then pass `plan_after`'s result to `prove`.
"""

import tempfile
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from trueup.diff.compare import Difference
from trueup.diff.mask import masked
from trueup.diff.normalise import UNKNOWN, has_unknown, same
from trueup.model.drift.finding import Change, Finding, Kind
from trueup.model.estate.workspace import Workspace
from trueup.model.paths import join_path, split_path, value_at
from trueup.model.remedies.refusal import Stop, StoppedError
from trueup.model.secrets.former_hashes import has_same_secret
from trueup.model.text import join_truncated
from trueup.terraform.editing.editor import CodeEditor, SharedCode
from trueup.terraform.editing.formatting import keep_formatted
from trueup.terraform.editing.references import References, plan_with_module_outputs
from trueup.terraform.engine.offline_plan import probe
from trueup.terraform.engine.session import EngineError, EngineSession
from trueup.terraform.hcl.outline import read_modules
from trueup.terraform.plan.changes import identity, planned, set_ignores
from trueup.terraform.plan.document import Plan, PlannedResource, Values, config_address, read_plan
from trueup.terraform.plan.provider_outputs import note_provider_instances
from trueup.terraform.plan.sides import shaped
from trueup.terraform.sessions import open_session

Edits = Mapping[Path, bytes]


@dataclass(frozen=True, slots=True)
class PlanBeforeEdit:
    """A workspace before the edit."""

    workspace: Workspace
    plan: Plan
    editor: CodeEditor
    references: References
    session: EngineSession
    lifted: str | None = None  # the address whose ignores are set aside in both plans

    def formatted(self, edits: Edits) -> Edits:
        return keep_formatted(self.session, edits)

    def with_references(self, edits: Edits, address: str) -> Edits:
        """Refer to what the root module can name, other than this resource, in place of new ids."""
        referring = {
            path: self.references.put_in(path, content, path.read_bytes(), address)
            for path, content in edits.items()
            if path.parent == self.workspace.directory and path.suffix in (".tf", ".tofu")
        }
        return {**edits, **referring}


@contextmanager
def plan_before(
    workspace: Workspace, everywhere: Sequence[Workspace], lifted: str | None = None
) -> Iterator[PlanBeforeEdit]:
    """Downloaded modules can be read only while this is open."""
    with open_session(workspace) as session:
        document, module_outputs = plan_with_module_outputs(session)
        note_provider_instances(session, document)
        plan = read_plan(document, workspace.secret_attributes)
        if lifted and _lift_ignores(session, lifted):
            plan = read_plan(session.plan().document, workspace.secret_attributes)
        editor = CodeEditor(workspace, session.modules(), SharedCode(everywhere))
        yield PlanBeforeEdit(
            workspace, plan, editor, References(plan, module_outputs), session, lifted
        )


def drifted_resource(
    before: PlanBeforeEdit, finding: Finding, changes: Sequence[Change]
) -> PlannedResource:
    """The finding's resource, if this plan still shows the drift as the scan did."""
    resource = before.plan.by_address.get(str(finding.address))
    if resource and finding.kind is Kind.DELETED and resource.action == "create":
        return resource
    if resource and resource.live and finding.kind is not Kind.DELETED:
        made = {identity(change) for _, change in planned(before.plan, resource)}
        if all(identity(c) in made if c.planned else _still_live(resource, c) for c in changes):
            return resource
    raise StoppedError(Stop.STALE, "the cloud or the code moved since the scan; scan again")


def _still_live(resource: PlannedResource, change: Change) -> bool:
    steps = split_path(change.path)
    live = value_at(shaped(resource, resource.live), steps)
    if change.element:
        held = any(same(item, change.live or change.recorded) for item in live or ())
        return held == (change.live is not None)
    seen = masked(Difference(steps, None, None, live), resource.type, resource.marks)
    return has_same_secret(change, seen) if change.masked else same(live, change.live)


@contextmanager
def edited_session(workspace: Workspace, edits: Edits) -> Iterator[EngineSession]:
    """Variable files are given to the engine by path, so edited ones need a stand-in."""
    with tempfile.TemporaryDirectory(prefix="trueup-") as private:
        files = list(workspace.var_files)
        for position, file in enumerate(files):
            if file in edits:
                files[position] = Path(private) / f"{position}-{file.name}"
                files[position].write_bytes(edits[file])
        with open_session(replace(workspace, var_files=tuple(files)), edits) as session:
            yield session


def plan_after(before: PlanBeforeEdit, edits: Edits) -> Plan:
    """Raises EngineError if the edited code does not plan."""
    with edited_session(before.workspace, edits) as session:
        return read_plan(session.plan().document, before.workspace.secret_attributes)


def declared_after(
    before: PlanBeforeEdit, edits: Edits, address: str, unplanned: Values
) -> tuple[Plan, Values | None]:
    """As `plan_after`, with what the edited code gives for one resource.

    A plan repeats the live value of what the code leaves unset, whatever the edit has done. So
    a second plan, offline, starts from the `unplanned` values, and shows if the code moves them.
    """
    with edited_session(before.workspace, edits) as session:
        if before.lifted:
            _lift_ignores(session, before.lifted)
        saved = session.plan()
        after = read_plan(saved.document, before.workspace.secret_attributes)
        declared = _declared(after, address)
        if declared and unplanned:
            probed = _declared(read_plan(probe(session, saved, {address: unplanned})), address)
            declared |= {name: (probed or {}).get(name) for name in unplanned}
        return after, declared


def _declared(plan: Plan, address: str) -> Values | None:
    resource = plan.by_address.get(address)
    return None if resource is None or resource.declared is None else dict(resource.declared)


def prove(
    before: PlanBeforeEdit, after: Plan, address: str, changes: Collection[Change] = ()
) -> None:
    new = _actions(after)
    paths = {change.path for change in changes}
    left = [
        text
        for (at, path, _), text in new.items()
        if at == address and (path in paths or not paths)
    ]
    if left:
        raise StoppedError(
            Stop.UNPROVEN, f"after the edit a plan would still {join_truncated(left)}"
        )
    prove_contained(before, after)
    resource = before.plan.by_address.get(address)
    attributes = {change.attribute for change in changes}
    also_adopted = [
        change.path
        for difference, change in (planned(before.plan, resource) if resource else ())
        if change.attribute in attributes
        and identity(change) not in set(map(identity, changes))
        and (address, change.path, identity(change)) not in new
        and not has_unknown(difference.declared)
        and resource
        and resource.action == "update"
    ]
    if also_adopted:
        message = (
            f"the edit would also take in {join_truncated(also_adopted)}, which is not this drift"
        )
        raise StoppedError(Stop.UNPROVEN, message)


def prove_contained(before: PlanBeforeEdit, after: Plan, address: str | None = None) -> None:
    """Stop if the edit adds any action to the plan, other than on this address."""
    added = _added_actions(before.plan, after)
    if extra := [text for (at, _, _), text in added.items() if at != address]:
        raise StoppedError(
            Stop.UNPROVEN, f"after the edit a plan would also {join_truncated(extra)}"
        )


def default_tags_added(resource: PlannedResource) -> list[str]:
    """The keys that the provider gives a resource as it is imported. No code can prevent that."""
    if not (resource.importing and resource.declared and resource.live):
        return []
    own = (resource.declared.get("tags") or {}) | (resource.live.get("tags_all") or {})
    return sorted((resource.declared.get("tags_all") or {}).keys() - own.keys())


def unplannable(error: EngineError) -> StoppedError:
    return StoppedError(Stop.UNPROVEN, f"the edited code would not plan: {error}")


def _added_actions(before: Plan, after: Plan) -> dict[tuple[str, str, Hashable], str]:
    """Drift that an unknown value hid from the first plan is not the edit's doing."""
    unknown = {
        (resource.address, change.attribute)
        for resource in before.resources
        for difference, change in planned(before, resource)
        if has_unknown(difference.declared)
    }
    revealed = {
        (resource.address, change.path, identity(change))
        for resource in after.resources
        for difference, change in planned(after, resource)
        if (resource.address, change.attribute) in unknown
        and same(difference.declared, difference.recorded)
    }
    # Nor is an update in which nothing differs, if the resource was to be updated anyway.
    empty = {(r.address, "", r.action) for r in before.resources if r.action == "update"}
    known = revealed.union(empty, _actions(before))
    return {key: text for key, text in _actions(after).items() if key not in known}


def _actions(plan: Plan) -> dict[tuple[str, str, Hashable], str]:
    """All that a plan does, by address, path and values."""
    return {key: text for r in plan.resources for key, text in actions_on(plan, r).items()}


def actions_on(plan: Plan, resource: PlannedResource) -> dict[tuple[str, str, Hashable], str]:
    """What a plan does to one resource, besides importing it and adding the default tags."""
    found: dict[tuple[str, str, Hashable], str] = {}
    address = resource.address
    made = planned(plan, resource)
    if resource.action != "no-op" and not (resource.action == "update" and made):
        found[address, "", resource.action] = f"{resource.action} {address}"
    tagged = {join_path(("tags", key)) for key in default_tags_added(resource)}
    for difference, change in made:
        # While it adds tags, a provider may leave values that it computes to be read again.
        is_reread = tagged and difference.live is not None and difference.declared == UNKNOWN
        if change.path not in tagged and not is_reread:
            found[address, change.path, identity(change)] = f"change {change.path} of {address}"
    return found


def _lift_ignores(session: EngineSession, address: str) -> bool:
    """Whether the resource had any."""
    block = config_address(address)
    code = read_modules(session.modules(), session.workspace.engine).get(block)
    if code is None or not code.ignores:
        return False
    set_ignores(session, block, code, [])
    return True
