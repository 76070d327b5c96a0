"""Import many resources with a few plans. The engine drafts them, and plans show what to cut."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from trueup.diff.mask import holds_secret_value
from trueup.diff.normalise import has_unknown
from trueup.model.drift.finding import Finding
from trueup.model.remedies.refusal import Objection, Stop, StoppedError
from trueup.sources.workspaces.edits import adopt_import, proof
from trueup.sources.workspaces.edits.proof import Edits, PlanBeforeEdit
from trueup.terraform import hcl
from trueup.terraform.editing.editor import UnsafeEditError
from trueup.terraform.engine.session import EngineError
from trueup.terraform.hcl import edit
from trueup.terraform.plan.changes import planned
from trueup.terraform.plan.document import Plan, PlannedResource

_ROUNDS = 5  # and two more for each further type, since the engine's errors name only a few
_INHERITED = {"tags_all", "region"}  # from the provider
_CONFLICT = re.compile(r'"([\w.]+)": conflicts with ([\w.]*\w)')
_INDEX = re.compile(r"\.\d+(?=\.)")
_REQUIRED = re.compile(r'argument "(\w+)" is required')
_EXPECTED = re.compile(r"expected (\w+) to be")
_UNSETTLED = "the engine's draft of it does not settle; write it by hand"


_EMPTY: tuple[object, ...] = ("", [], {}, False, 0)


class Draft:
    """Its arguments are named by dotted paths without indexes, such as `ttl.enabled`."""

    def __init__(self, source: bytes) -> None:
        self._source = source
        (block,) = hcl.parse(source, Path("draft.tf")).named("resource")
        self._arguments = list(_arguments_in(block, ""))
        values = [(path, hcl.literal(argument.node)) for path, argument in self._arguments]
        self.unread = {path for path, value in values if value is None and "." not in path}
        empty = {path for path, value in values if value in _EMPTY}
        self.empty_at_the_top = {path for path in empty if "." not in path}
        self.empty_in_blocks = empty - self.empty_at_the_top

    def pruned(self, left_out: Collection[str], ignored: Collection[str]) -> str:
        """The block without its nulls, and with `ignore_changes` for what is `ignored`."""
        splices = [
            edit.remove(self._source, argument.start, argument.end)
            for path, argument in self._arguments
            if (value := hcl.literal(argument.node)) is None
            or (path in left_out and (path not in self.empty_in_blocks or value in _EMPTY))
        ]
        text = edit.spliced(self._source, splices).decode().strip()
        if ignored:
            lifecycle = f"  lifecycle {{\n    ignore_changes = [{', '.join(sorted(ignored))}]\n  }}"
            text = f"{text.removesuffix('}')}\n{lifecycle}\n}}"
        return edit.realigned(text)


def _arguments_in(block: hcl.Block, above: str) -> Iterator[tuple[str, hcl.Attribute]]:
    for name, argument in block.body.attributes.items():
        yield above + name, argument
    for inner in block.body.blocks:
        yield from _arguments_in(inner, f"{above}{inner.type}.")


@dataclass(slots=True)
class _Import:
    finding: Finding
    address: str
    edits: Edits  # for an unmanaged resource, just its import block until it has a draft
    draft: Draft | None = None
    left_out: set[str] = field(default_factory=set)
    needed: set[str] = field(default_factory=set)  # what may not be left out again
    ignored: set[str] = field(default_factory=set)
    default_tags: Sequence[str] = ()  # the keys that the import adds

    def files(self) -> Edits:
        if not self.default_tags:
            return self.edits
        said = f"Importing this adds the provider's default tags: {', '.join(self.default_tags)}."
        warning = f"{edit.comment(said)}\n".encode()
        return {path: warning + content for path, content in self.edits.items()}


class ImportBatch:
    """Unmanaged resources and attached children for one workspace. Each may fail by itself."""

    def __init__(self, before: PlanBeforeEdit, remark: str | None) -> None:
        self._before = before
        self._remark = remark
        self._imports: dict[str, _Import] = {}  # by address
        self.refused: dict[str, Objection] = {}  # by the finding's id

    def proven_edits(self, findings: Sequence[Finding]) -> Edits:
        """The code for all that a plan imports as it is. The rest are in `refused`."""
        for finding in findings:
            self._add(finding)
        self._draft()
        types = {finding.resource_type for finding in findings}
        for _ in range(_ROUNDS + 2 * (len(types) - 1)):
            if not self._imports or self._settles():
                return self._edits(self._imports.values())
        self._refuse(list(self._imports.values()), Objection(Stop.UNPROVEN, _UNSETTLED))
        return {}

    def _add(self, finding: Finding) -> None:
        before, taken = self._before, self._imports.keys()
        try:
            if finding.child:
                named = adopt_import.child_edits(
                    before, finding, finding.child, self._remark, taken
                )
            else:
                named = adopt_import.bare_import(before, finding, taken)
        except UnsafeEditError as error:
            self.refused[finding.id] = Objection(Stop.UNSAFE_EDIT, str(error))
        except StoppedError as stopped:
            self.refused[finding.id] = stopped.objection
        else:
            self._imports[named[0]] = _Import(finding, *named)

    def _draft(self) -> None:
        while waiting := [i for i in self._imports.values() if not (i.finding.child or i.draft)]:
            drafts, error = _engine_drafts(self._before, self._edits(waiting))
            for item in waiting:
                if source := drafts.get(item.address):
                    item.draft = draft = Draft(source)
                    item.left_out = draft.unread | draft.empty_at_the_top | _INHERITED
                    self._write(item, draft)
            missing = [item for item in waiting if not item.draft]
            self._refuse(_named_in(error, missing), proof.unplannable(error).objection)

    def _settles(self) -> bool:
        """Plan the code as it stands, and mend or drop each import that the plan faults."""
        imports = list(self._imports.values())
        try:
            after = proof.plan_after(self._before, self._edits(imports))
        except EngineError as error:
            self._mend(error, _named_in(error, imports))
            return False
        exact = [self._is_exact(item, after) for item in imports]
        if not all(exact):
            return False
        try:
            proof.prove(self._before, after, imports[0].address)
        except StoppedError as stopped:
            self._refuse(imports, stopped.objection)
        return True

    def _mend(self, error: EngineError, faulty: Sequence[_Import]) -> None:
        """A draft's fault is its type's, so what mends one resource is tried on all of them."""
        conflicts = {max(pair) for pair in _CONFLICT.findall(_INDEX.sub("", str(error)))}
        required = set(_REQUIRED.findall(str(error)))
        expected = set(_EXPECTED.findall(str(error)))
        types = {item.finding.resource_type for item in faulty}
        mended = set()
        for item in self._imports.values():
            if not (item.draft and item.finding.resource_type in types):
                continue
            # The provider rejects the cloud's own empty value, and would plan its default.
            rejected = item.needed & item.draft.empty_at_the_top & expected
            item.ignored |= rejected
            item.needed -= rejected
            doubtful = item.left_out | conflicts | item.draft.empty_in_blocks | rejected
            item.needed |= {path for path in doubtful if path.rpartition(".")[2] in required}
            if doubtful - item.needed != item.left_out:
                item.left_out = doubtful - item.needed
                self._write(item, item.draft)
                mended.add(item.address)
        if not mended:
            self._refuse(faulty, proof.unplannable(error).objection)

    def _is_exact(self, item: _Import, after: Plan) -> bool:
        resource = after.by_address.get(item.address)
        if resource is None or not resource.importing:
            message = f"a plan would not import {item.address}"
            self._refuse([item], Objection(Stop.UNPROVEN, message))
            return False
        written = {k: v for k, v in resource.values.items() if k not in item.left_out}
        is_secret = holds_secret_value(
            written, resource.type, after.secrets.in_names
        ) or "True" in repr(resource.marks)
        if item.draft and is_secret:
            message = f"{item.finding.resource_id}: {adopt_import.HOLDS_A_SECRET}"
            self._refuse([item], Objection(Stop.UNSAFE_EDIT, message))
            return False
        if item.draft and self._mend_defaults(item, item.draft, after, resource):
            return False
        try:
            proof.prove_settled(after, resource)
        except StoppedError as stopped:
            self._refuse([item], stopped.objection)
            return False
        item.default_tags = proof.default_tags_added(resource)
        return True

    def _mend_defaults(
        self, item: _Import, draft: Draft, after: Plan, resource: PlannedResource
    ) -> bool:
        """Keep the provider's defaults off what was left out. Says whether the code changed."""
        # A replacement makes every computed value unknown, whatever its cause.
        changed = {c.attribute for d, c in planned(after, resource) if not has_unknown(d.declared)}
        needed = {path for path in item.left_out - draft.unread if path.split(".")[0] in changed}
        # No code can match a default for which the cloud has no value at all.
        given = {name for name, value in (resource.declared or {}).items() if value is not None}
        ignored = (draft.unread & given) - item.ignored
        if not (needed or ignored):
            return False
        item.needed |= needed
        item.left_out -= needed
        item.ignored |= ignored
        self._write(item, draft)
        return True

    def _write(self, item: _Import, draft: Draft) -> None:
        importing = adopt_import.import_block(item.address, str(item.finding.resource_id))
        blocks = [draft.pruned(item.left_out, item.ignored), importing]
        item.edits = adopt_import.new_file(self._before, item.address, blocks, self._remark)

    def _refuse(self, imports: Sequence[_Import], objection: Objection) -> None:
        for item in imports:
            del self._imports[item.address]
            self.refused[item.finding.id] = objection

    @staticmethod
    def _edits(imports: Collection[_Import]) -> Edits:
        return {path: content for item in imports for path, content in item.files().items()}


def import_resource(before: PlanBeforeEdit, finding: Finding, remark: str | None) -> Edits:
    """Declare one unmanaged resource."""
    batch = ImportBatch(before, remark)
    edits = batch.proven_edits([finding])
    if objection := batch.refused.get(finding.id):
        raise StoppedError(Stop(objection.guard), objection.message)
    return edits


def _named_in(error: EngineError, imports: Sequence[_Import]) -> Sequence[_Import]:
    """The imports that an error is about. If it names none, that may be any of them."""
    said = str(error)
    return [i for i in imports if re.search(rf"\b{re.escape(i.address)}\b", said)] or imports


def _engine_drafts(before: PlanBeforeEdit, edits: Edits) -> tuple[dict[str, bytes], EngineError]:
    """The drafts by address, and why any is missing. One is often invalid, and still written."""
    error = EngineError("the engine wrote no draft")
    with proof.edited_session(before.workspace, edits) as session:
        file = session.private / "draft.tf"
        try:
            session.plan(extra=[f"-generate-config-out={file}"])
        except EngineError as failure:
            error = failure
        source = file.read_bytes() if file.exists() else b""
    blocks = hcl.parse(source, file).named("resource")
    return {".".join(b.labels): source[b.start : b.end] + b"\n" for b in blocks}, error
