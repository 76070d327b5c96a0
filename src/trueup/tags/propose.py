"""`propose` drafts code for the tags that an apply would remove, and proves it with a plan."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from trueup.config.folders import WORK_FOLDER
from trueup.model.errors import RefusedError, TrueupError
from trueup.model.estate.tags import KeyResult, TagEvent, TagOutcome, TagOwnership, Tags, find_key
from trueup.model.estate.workspace import Workspace
from trueup.model.text import join_truncated
from trueup.remedy.code.patch import Patch
from trueup.remedy.code.pull_request import open_pull_request
from trueup.tags.ledger.refresh import TagEstate
from trueup.terraform import (
    config_address,
    find_workspaces,
    hcl,
    manifest_of,
    open_session,
    provider_blocks,
    read_plan,
)
from trueup.terraform.hcl import edit
from trueup.terraform.hcl.edit import Splice, render, render_key, spliced
from trueup.terraform.hcl.outline import read_modules

_PREFIXES = ("a/", "b/")
_MAY_TAKE_IT = (TagOutcome.CODE_CHANGE, TagOutcome.WRITE, TagOutcome.UNKNOWN, TagOutcome.GONE)
_TITLES = {False: "Declare missing tags", True: "Ignore the tags that trueup writes"}
WITHOUT_DEFAULT_TAGS = "aws_autoscaling_group"  # it has `tag` blocks of its own


@dataclass(slots=True)
class TagProposal:
    root: Path
    ignore: bool
    before: dict[Path, bytes] = field(default_factory=dict)
    splices: dict[Path, list[Splice]] = field(default_factory=lambda: defaultdict(list))
    covered: list[KeyResult] = field(default_factory=list)
    left: list[tuple[KeyResult, str]] = field(default_factory=list)  # with why no edit is offered

    def source(self, file: Path) -> bytes:
        inside = file.resolve().is_relative_to(self.root) and file.is_file()
        if not inside or {WORK_FOLDER, ".terraform"} & set(file.relative_to(self.root).parts):
            raise RefusedError("its code is in a module outside this folder")
        if file.suffix == ".json":
            raise RefusedError(f"{file.name} is JSON, which trueup does not edit")
        return self.before.setdefault(file, file.read_bytes())

    @property
    def edits(self) -> dict[Path, bytes]:
        return {f: spliced(self.before[f], s) for f, s in sorted(self.splices.items()) if s}

    @property
    def patch(self) -> Patch:
        return Patch(self.root, self.before, self.edits)

    @property
    def diff(self) -> str:
        return "".join(f"{line}\n" for line in self.patch.masked_diff(_PREFIXES))


@dataclass(frozen=True, slots=True)
class _Group:
    """The resources that one edit would reach."""

    workspace: Workspace
    members: Sequence[TagOwnership]
    keys: Sequence[KeyResult]  # what they still lack
    asked: Collection[tuple[str, str, str | None]]  # each ARN, key and value that may be given

    def common_tags(self) -> dict[str, str]:
        """The tags that give no member a value that nobody asked for."""
        return {
            key: value or ""
            for key, value in dict.fromkeys((result.key, result.value) for result in self.keys)
            if all(
                (member.resource.arn, key, value) in self.asked or key in member.declared
                for member in self.members
            )
        }


_GroupEdit = Callable[[TagProposal, _Group], None]


def propose(estate: TagEstate, results: Sequence[KeyResult], *, ignore: bool) -> TagProposal:
    proposal = TagProposal(estate.project.root, ignore)
    workspaces = {workspace.target: workspace for workspace in find_workspaces(estate.project)}
    owned = [
        ownership
        for manifest in estate.index.manifests
        if manifest.sources and manifest.target in workspaces
        for ownership in manifest.resources
    ]
    wanted: dict[str, list[KeyResult]] = defaultdict(list)
    for result in (result for result in results if result.outcome is TagOutcome.CODE_CHANGE):
        wanted[result.resource.arn].append(result)
    asked = {(r.resource.arn, r.key, r.value) for r in results if r.outcome in _MAY_TAKE_IT}

    def edit_each(by_provider: bool, edit: _GroupEdit) -> None:
        covered = set(proposal.covered)
        for members in _sharing_code(owned, workspaces, by_provider):
            keys = [r for o in members for r in wanted.get(o.resource.arn, ()) if r not in covered]
            workspace = workspaces[members[0].resource.workspace or ""]
            try:
                if keys:
                    edit(proposal, _Group(workspace, members, keys, asked))
            except RefusedError as refusal:
                proposal.left += [(result, str(refusal)) for result in keys]

    edit_each(True, _ignore if ignore else _declare_by_default)
    if not ignore:
        edit_each(False, _declare)
    known = {ownership.resource.arn for ownership in owned}
    proposal.left += [(r, r.reason) for arn in wanted.keys() - known for r in wanted[arn]]
    proposal.left = list(dict.fromkeys(proposal.left))
    for target in sorted({result.resource.workspace or "" for result in proposal.covered}):
        _prove(proposal, workspaces[target])
    return proposal


def _sharing_code(
    owned: Sequence[TagOwnership], workspaces: Mapping[str, Workspace], by_provider: bool
) -> Iterator[list[TagOwnership]]:
    """One edit reaches all of a provider's resources, or all that one block makes."""
    groups = defaultdict(list)
    for ownership in owned:
        workspace = workspaces[ownership.resource.workspace or ""]
        provider = (workspace.directory, ownership.provider)
        block = (workspace.root, ownership.location)
        groups[provider if by_provider else block].append(ownership)
    return iter(groups.values())


def _declare_by_default(proposal: TagProposal, group: _Group) -> None:
    """Where modules make the resources, a tag that all of them need is written once."""
    blocks = _provider_blocks(group)
    in_modules = any((r.resource.address or "").startswith("module.") for r in group.keys)
    if len(blocks) != 1 or not in_modules:
        return
    file, block = blocks[0]
    if file.is_symlink() or block.body.named("dynamic"):
        return
    reached = replace(
        group,
        members=[o for o in group.members if o.resource.resource_type != WITHOUT_DEFAULT_TAGS],
        keys=[r for r in group.keys if r.resource.resource_type != WITHOUT_DEFAULT_TAGS],
    )
    if tags := reached.common_tags():
        proposal.splices[file] += add_default_tags(proposal.source(file), block, tags)
        proposal.covered += [result for result in reached.keys if result.key in tags]


def _declare(proposal: TagProposal, group: _Group) -> None:
    place = group.members[0].location
    if place is None:
        raise RefusedError("it has no block of yours, and no module call that takes `tags`")
    file = Path(os.path.normpath(group.workspace.root / place.file))
    source = proposal.source(file)
    there = (block for block in hcl.parse(source, file).blocks if block.line == place.line)
    block = next((block for block in there if block.type in ("resource", "module")), None)
    if block is None:
        raise RefusedError(f"{place} no longer starts a resource block or a module call")
    tags = group.common_tags()
    why = f"{place} makes {len(group.members)} resources, and not all need the same value"
    proposal.left += [(result, why) for result in group.keys if result.key not in tags]
    proposal.covered += [result for result in group.keys if result.key in tags]
    if tags:
        proposal.splices[file] += add_tags(source, block, tags)


def _provider_blocks(group: _Group) -> list[tuple[Path, hcl.Block]]:
    name = group.members[0].provider or ""
    alias = name.partition(".")[2] or None
    return [] if ":" in name else provider_blocks(group.workspace.directory, alias)


def _ignore(proposal: TagProposal, group: _Group) -> None:
    keys = group.keys
    blocks = _provider_blocks(group)
    if len(blocks) != 1:
        name = group.members[0].provider or ""
        target = group.workspace.target
        raise RefusedError(f"{target} has no single provider block for {name} to edit")
    declaring = {
        key: [o.resource.address or "" for o in group.members if find_key(o.declared, key)]
        for key in sorted({result.key for result in keys})
    }
    file, block = blocks[0]
    if free := [key for key, addresses in declaring.items() if not addresses]:
        proposal.splices[file] += ignore_keys(proposal.source(file), block, free)
    for result in keys:
        if addresses := declaring[result.key]:
            listed = join_truncated(addresses)
            why = f"{listed} declares it, and a key both declared and ignored never settles"
            proposal.left.append((result, why))
        else:
            proposal.covered.append(result)


def _prove(proposal: TagProposal, workspace: Workspace) -> None:
    with open_session(workspace, proposal.edits) as session:
        plan = read_plan(session.plan().document)
        manifest = manifest_of(session, plan, read_modules(session.modules()), None)
    after = {ownership.resource.arn: ownership for ownership in manifest.resources}

    def is_kept(result: KeyResult) -> bool:
        ownership = after.get(result.resource.arn)
        keys = ownership and (ownership.ignored if proposal.ignore else ownership.declared)
        return result.key in (keys or ())

    here = [result for result in proposal.covered if result.resource.workspace == workspace.target]
    working = {(_module_call(result), result.key) for result in here if is_kept(result)}
    for result in (result for result in here if not is_kept(result)):
        if not _module_call(result) or (_module_call(result), result.key) not in working:
            raise RefusedError(
                f"with the edit, a plan of {workspace.target} still does not keep {result.key} on "
                f"{result.resource.address}; nothing was changed"
            )
        proposal.covered.remove(result)
        proposal.left.append((result, "its module does not pass `tags` on to it"))


def _module_call(result: KeyResult) -> str:
    """The name of the root module's call that makes the resource, if one does."""
    kind, name, *_ = config_address(result.resource.address or ".").split(".")
    return name if kind == "module" else ""


def deliver_proposal(estate: TagEstate, proposal: TagProposal, *, pull_request: bool) -> str:
    """Write the files, or open a pull request with them. Gives what to tell the user."""
    patch = proposal.patch
    patch.refuse_if_moved()
    names = [patch.name(file) for file in patch.edits]
    detail = {"files": names, "keys": sorted({result.key for result in proposal.covered})}
    then = "`trueup tags backfill` can" if proposal.ignore else "The next apply will"
    written = f"Edited {join_truncated(names)}. {then} write the tags."

    def record(outcome: str, reason: str) -> None:
        if outcome == "done":
            reason = reason or written
        estate.ledger.audit([TagEvent("propose", outcome, reason, detail=detail)])

    if not pull_request:
        patch.write(record)
        return written
    record("intent", "")
    try:
        url = _open_pull_request(estate, proposal)
    except TrueupError as error:
        record("failed", str(error))
        raise
    record("done", url)
    return url


def _open_pull_request(estate: TagEstate, proposal: TagProposal) -> str:
    # The same edit gives the same branch, by which its open pull request is found.
    diff = "".join(f"{line}\n" for line in proposal.patch.unmasked_diff(_PREFIXES, context=3))
    branch = f"trueup/tags-{hashlib.sha256(diff.encode()).hexdigest()[:10]}"
    body = (
        f"The next apply would remove {len(proposal.covered)} missing tags if trueup wrote "
        "them. With this change a plan keeps them."
    )
    title = _TITLES[proposal.ignore]
    who = estate.ledger.who
    return open_pull_request(estate.project, proposal.edits, branch, title, body, who).url


def add_tags(source: bytes, block: hcl.Block, tags: Tags) -> list[Splice]:
    """To a resource, a module call or `default_tags`."""
    if block.type == "resource" and block.labels[0] == WITHOUT_DEFAULT_TAGS:
        blocks = (
            edit.render_block("tag", {"key": key, "value": value, "propagate_at_launch": False})
            for key, value in tags.items()
        )
        return [edit.add_block(source, block, "\n\n".join(blocks))]
    existing = block.body.attributes.get("tags")
    if existing is None:
        return [edit.set_attribute(source, block, "tags", render(tags))]
    items = [f"{render_key(key)} = {render(value)}" for key, value in tags.items()]
    if hcl.unwrapped(existing.node).type == "object":
        return [edit.add_items(source, existing.node, items)]
    # Ours go first, so that the expression wins if it ever gives the same key.
    opening = f"merge({{ {', '.join(items)} }}, ".encode()
    start = existing.value_start
    end = existing.value_end
    return [Splice(start, start, opening), Splice(end, end, b")")]


def add_default_tags(source: bytes, provider: hcl.Block, tags: Tags) -> list[Splice]:
    if blocks := provider.body.named("default_tags"):
        return add_tags(source, blocks[0], tags)
    return [edit.add_block(source, provider, edit.render_block("default_tags", {"tags": tags}))]


def ignore_keys(source: bytes, provider: hcl.Block, keys: Sequence[str]) -> list[Splice]:
    blocks = provider.body.named("ignore_tags")
    if not blocks:
        text = edit.render_block("ignore_tags", {"keys": list(keys)})
        return [edit.add_block(source, provider, text)]
    existing = blocks[0].body.attributes.get("keys")
    if existing is None:
        return [edit.set_attribute(source, blocks[0], "keys", render(list(keys)))]
    if hcl.unwrapped(existing.node).type != "tuple":
        raise RefusedError(f"ignore_tags takes its keys from `{existing.text}`; add them there")
    return [edit.add_items(source, existing.node, [render(key) for key in keys])]
