"""Import any number of resources into one workspace, with a few plans for all of them.

1. One plan of bare `import` blocks reads the live values.
2. Plans of the draft blocks show which arguments differ from their defaults.
3. A last, whole plan proves the real files, with references in place of ids.

A resource that fails at any step goes into `left_out` with its reason, and the rest carry on.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from trueup.model.drift.finding import Finding
from trueup.model.remedies.imports import Import
from trueup.model.remedies.refusal import Objection, Stop, StoppedError, UnsafeEditError
from trueup.model.text import join_truncated, truncate
from trueup.sources.workspaces.edits import adopt_import, proof
from trueup.sources.workspaces.edits.imports import files, names
from trueup.sources.workspaces.edits.imports.files import NewBlock
from trueup.sources.workspaces.edits.imports.plans import Attempt, ImportPlans
from trueup.sources.workspaces.edits.proof import Edits, PlanBeforeEdit
from trueup.terraform.editing.links import linked
from trueup.terraform.editing.new_resource import HOLDS_A_SECRET, NewResource
from trueup.terraform.plan.document import Plan, PlannedResource, Values

_MOST_ROUNDS = 10
_CRASH = "the provider crashes on it, or on another resource of this import"
_LONGEST_REASON = 300


class ImportBatch:
    def __init__(self, before: PlanBeforeEdit, remark: str | None) -> None:
        self._before = before
        self._remark = remark
        self._plans = ImportPlans(before.workspace)
        # Their findings stay open until the code is deployed, so they can be asked for again.
        self._pending = {(r.type, r.id): r.address for r in before.plan.resources if r.importing}
        # All by the import's id.
        self._imports: dict[str, Import] = {}
        self._parts: dict[str | None, list[Import]] = defaultdict(list)
        self._providers: dict[str, Values] = {}
        self._drafts: dict[str, NewResource] = {}
        self._addresses: dict[str, str] = {}
        self._settled: set[str] = set()
        self._literal: set[str] = set()  # a plan has refused their references
        self.left_out: dict[str, Objection] = {}
        self.preview: list[str] = []  # the tree of what is imported, and what else to know

    def proven_edits(self, imports: Sequence[Import]) -> Edits:
        """New files, with which a plan imports all that is not `left_out`."""
        for item in imports:
            self._imports[item.id] = item
            self._parts[item.parent].append(item)
        self._choose_providers()
        self._leave_out(self._plans.in_groups(self._remaining(), self._read), _CRASH)
        values = {name: draft.values for name, draft in self._drafts.items()}
        self._addresses = names.addresses(self._remaining(), values, self._before.plan)
        for _ in range(_MOST_ROUNDS):
            self._leave_out(self._plans.in_groups(self._unsettled(), self._refine), _CRASH)
        self._leave_out(self._unsettled(), "no code that trueup tried matches it; write it by hand")
        for _ in range(_MOST_ROUNDS):
            if self._imports and (edits := self._prove()):
                return edits
        self._leave_out(self._remaining(), "no plan proved the import; try fewer at a time")
        return {}

    def _remaining(self) -> list[Import]:
        return list(self._imports.values())

    def _unsettled(self) -> list[Import]:
        return [item for item in self._imports.values() if item.id not in self._settled]

    def _choose_providers(self) -> None:
        by_place: dict[object, Values] = {}
        for item in self._remaining():
            finding = item.finding
            place = (finding.address, finding.account, finding.region)
            try:
                if place not in by_place:
                    by_place[place] = self._provider_for(finding)
                self._providers[item.id] = by_place[place]
            except UnsafeEditError as error:
                self._leave_out([item], str(error), Stop.UNSAFE_EDIT)

    def _provider_for(self, finding: Finding) -> Values:
        """That of its managed parent, or of any resource in the same account and region.

        Raises UnsafeEditError if there is none, or if other workspaces share the folder.
        """
        self._before.editor.check_new(self._before.workspace.directory / "imports.tf")
        plan = self._before.plan
        if parent := plan.by_address.get(finding.address or ""):
            return adopt_import.provider_of(plan, parent)
        near = [
            resource
            for resource in plan.resources
            if resource.account == finding.account and finding.region in (None, resource.region)
            if ":" not in plan.provider_key(resource)
        ]
        if near:
            return adopt_import.provider_of(plan, min(near, key=plan.provider_key))
        place = " ".join(filter(None, (finding.account, finding.region)))
        target = self._before.workspace.target
        raise UnsafeEditError(f"{target} manages nothing in {place}; choose another (--workspace)")

    def _read(self, group: Sequence[Import]) -> Sequence[Import]:
        """Make a draft of each. Gives those that must be tried again."""
        imports = {f"{i.resource_type}.trueup_{i.id}": i for i in group if i.id in self._imports}
        if not imports:
            return []
        blocks = (
            files.import_block(a, i.import_id, self._providers[i.id]) for a, i in imports.items()
        )
        file = self._before.workspace.directory / "trueup_reading.tf"
        attempt = self._plans.read({file: "\n".join([*blocks, ""]).encode()}, imports)
        again = []
        for address, item in imports.items():
            if resource := attempt.plan.by_address.get(address):
                self._draft(item, attempt.plan, resource)
            elif errors := attempt.errors.get(address):
                self._leave_out([item], _refusal("read", errors))
            elif attempt.has_crashed or (attempt.errors and not attempt.plan.document):
                again.append(item)
            else:
                self._leave_out([item], _refusal("read", attempt.other_errors))
        return again

    def _draft(self, item: Import, plan: Plan, resource: PlannedResource) -> None:
        if address := self._pending.get((resource.type, resource.id)):
            self._leave_out([item], f"this code already imports it, as {address}", Stop.STALE)
            return
        schema = self._plans.schemas[item.resource_type]["block"]
        try:
            self._drafts[item.id] = NewResource(plan, resource, schema, dict(item.described))
        except UnsafeEditError as error:
            self._leave_out([item], str(error), Stop.UNSAFE_EDIT)

    def _refine(self, group: Sequence[Import]) -> Sequence[Import]:
        """Plan the drafts, and let each learn from that. Gives those that a crash hid."""
        blocks = self._blocks(item for item in group if item.id in self._imports)
        if not blocks:
            return []
        edits = files.lay_out(blocks, self._before.workspace.directory, ())
        attempt = self._plans.plan(edits, {b.address: b.item for b in blocks}, refresh=False)
        hidden = []
        for block in blocks:
            item, draft = block.item, self._drafts[block.item.id]
            if errors := attempt.errors.get(block.address):
                if not draft.learn_from_errors(errors):
                    is_secret = draft.lacks_a_secret(errors)
                    self._leave_out(
                        [item], HOLDS_A_SECRET if is_secret else _refusal("accept", errors)
                    )
            elif resource := _imported(attempt, block.address):
                objection = _objection(attempt.plan, resource)
                if draft.learn_from_plan(resource if objection else None):
                    continue
                if objection:
                    self._leave_out([item], objection)
                self._settled.add(item.id)
            elif attempt.has_crashed:
                hidden.append(item)
            elif not attempt.errors:
                self._leave_out([item], _refusal("accept", attempt.other_errors))
        return hidden

    def _prove(self) -> Edits | None:
        """The real files, if a whole plan of them only imports. Otherwise, mend what it faults."""
        before = self._before
        addresses = {name: self._addresses[name] for name in self._imports}
        ordered = files.in_reading_order(self._remaining(), addresses)
        blocks = self._with_references(self._blocks(ordered))
        edits = files.lay_out(blocks, before.workspace.directory, ())
        attempt = self._plans.plan(edits, {b.address: b.item for b in blocks}, refresh=True)
        faults = {a: _refusal("accept", errors) for a, errors in attempt.errors.items()}
        for block in blocks:
            resource = _imported(attempt, block.address)
            if resource and (objection := _objection(attempt.plan, resource)):
                faults[block.address] = objection
        faulty = [block for block in blocks if block.address in faults]
        for block in faulty:
            if block.item.id in self._literal:
                self._leave_out([block.item], faults[block.address])
            self._literal.add(block.item.id)
        if faulty:
            return None
        if not all(_imported(attempt, block.address) for block in blocks) or attempt.other_errors:
            self._leave_out(self._remaining(), _refusal("accept", attempt.other_errors))
            return None
        try:
            proof.prove_contained(before, attempt.plan)
        except StoppedError as stopped:
            self._leave_out(self._remaining(), stopped.objection.message)
            return None
        planned = attempt.plan.by_address
        added = {b.address: proof.default_tags_added(planned[b.address]) for b in blocks}
        notes = files.default_tags_note(added)
        self.preview = [*files.tree(blocks), *notes]
        heading = [self._remark, *notes] if self._remark else notes
        return files.lay_out(blocks, before.workspace.directory, heading)

    def _blocks(self, imports: Iterable[Import]) -> list[NewBlock]:
        return [
            NewBlock(
                item,
                self._addresses[item.id],
                self._providers[item.id] | self._drafts[item.id].arguments(),
                self._drafts[item.id].ignored,
            )
            for item in imports
        ]

    def _with_references(self, blocks: Sequence[NewBlock]) -> list[NewBlock]:
        targets = []
        for block in blocks:
            item, live = block.item, self._drafts[block.item.id].live
            if item.resource_type != item.finding.resource_type:  # it may repeat its parent's id
                parents = (item.finding.resource_id, item.finding.arn)
                live = {name: value for name, value in live.items() if value not in parents}
            targets.append(PlannedResource(block.address, item.resource_type, declared=live))
        wanted = {b.address: b.arguments for b in blocks if b.item.id not in self._literal}
        found = linked(wanted, self._before.references.including(targets))
        return [replace(b, arguments=found.get(b.address, b.arguments)) for b in blocks]

    def _leave_out(self, imports: Iterable[Import], why: str, stop: Stop = Stop.UNPROVEN) -> None:
        """With each of them go the parts that only came because of it."""
        for item in imports:
            if self._imports.pop(item.id, None):
                self.left_out[item.id] = Objection(stop, why)
                parts = (part for part in self._parts[item.id] if not part.is_chosen)
                self._leave_out(parts, f"it belongs to {item.label}, which is left out", stop)


def _imported(attempt: Attempt, address: str) -> PlannedResource | None:
    resource = attempt.plan.by_address.get(address)
    return resource if resource and resource.importing else None


def _objection(plan: Plan, resource: PlannedResource) -> str | None:
    actions = proof.actions_on(plan, resource).values()
    return f"after the import a plan would {join_truncated(actions)}" if actions else None


def _refusal(verb: str, errors: Sequence[str]) -> str:
    said = " ".join(" | ".join(dict.fromkeys(errors)).split()) or "it gave no reason"
    return f"the provider does not {verb} it: {truncate(said, _LONGEST_REASON)}"
