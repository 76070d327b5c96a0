"""The record of what was applied: a digest of each value that code and cloud were seen to share.

A state cannot serve for this, since a refresh overwrites it. A part of a value moves on only when
the cloud or the state agrees with the code, so an edit that nobody applied never gets in.
"""

import zlib
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any

from trueup.diff.normalise import as_list, canonical, has_unknown
from trueup.model.estate.workspace import ResourceCode
from trueup.model.secrets.hashing import compact_keyed_hash
from trueup.sources.workspaces.drift import declared_digests
from trueup.sources.workspaces.drift.evidence import WorkspaceEvidence
from trueup.terraform.plan.document import PlannedResource, Values
from trueup.terraform.plan.sides import declared_values, shaped

MEMORY_KEY = "applied"
ARGUMENTS = "@arguments"  # which arguments the block sets
FORMER = {"id": "@id", "arn": "@arn"}  # of an object that was deleted

# By a part's key: its attribute, then a digest of each name below that. Empty parts are left out.
Digests = dict[str, str]


def parts(values: Values) -> dict[str, Any]:
    """Cut values into parts that can be applied, or be unknown, each on its own."""
    found = {name: value for name, value in values.items() if value}
    for name in [name for name, value in found.items() if is_nested(value)]:
        found.update(_parts(name, found.pop(name)))
    return found


def _parts(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    if not is_nested(value):
        yield key, value
        return
    blocks = as_list(value)
    if len(blocks) > 1:
        yield key, blocks  # which values go together
    for name in {name for block in blocks for name in block}:
        held = [block[name] for block in blocks if block.get(name)]
        if held:
            column = held[0] if len(blocks) == 1 else [i for item in held for i in as_list(item)]
            yield from _parts(f"{key}.{zlib.crc32(ascii(name).encode()):x}", column)


def is_nested(value: Any) -> bool:
    if isinstance(value, list):
        return all(isinstance(block, dict) for block in value)
    return value is None or isinstance(value, dict)


def digests_of(values: Values, former: Mapping[str, str] | None = None) -> Digests:
    """`former` gives, for the id of an object that was made anew, the digest of its old id."""
    found = {key: canonical(part) for key, part in parts(values).items()}
    return {key: _digest(part, former or {}) for key, part in found.items() if part is not None}


def _digest(
    value: Hashable, former: Mapping[str, str], hashed: Callable[[str], str] = compact_keyed_hash
) -> str:
    """Keyed, since the value may be a secret."""
    if isinstance(value, str) and value in former:
        return former[value]
    if isinstance(value, frozenset):
        value = tuple(sorted(_digest(member, former, hashed) for member in value))
    elif isinstance(value, tuple):
        value = tuple(_digest(member, former, hashed) for member in value)
    return hashed(ascii(value))


def _with_keyed_digests(
    record: Digests, evidence: WorkspaceEvidence, resource: PlannedResource
) -> Digests:
    """A store from before digests had a key holds two bytes of a CRC for each part.

    Each becomes the digest of the value that it stands for, if code, state or cloud still has that.
    """
    if all(len(short) > 4 for short in record.values()):
        return record

    def crc(text: str) -> str:
        return f"{zlib.crc32(text.encode()) & 0xFFFF:x}"

    sides = [shaped(resource, side) for side in (resource.recorded, resource.live)]
    sides.append(_with_ignores_lifted(evidence, resource)[0])
    known = [(key, canonical(part)) for side in sides for key, part in parts(side).items()]
    if block := evidence.block(resource):
        known.append((ARGUMENTS, frozenset(block.lines)))
    keyed = {(key, _digest(part, {}, crc)): _digest(part, {}) for key, part in known}
    return {key: keyed.get((key, short), short) for key, short in record.items()}


def arguments_digest(block: ResourceCode) -> str:
    return _digest(frozenset(block.lines), {})


def remembered(evidence: WorkspaceEvidence, earlier: Mapping[str, str]) -> dict[str, str]:
    """The record after this scan, by address."""
    entries = {}
    for address, resource in evidence.plan.by_address.items():
        before = declared_digests.digests(earlier[address]) if address in earlier else None
        before = before and _with_keyed_digests(before, evidence, resource)
        if digests := _updated(evidence, resource, before):
            entries[address] = " ".join(f"{key}={short}" for key, short in digests.items())
    return entries


def _updated(
    evidence: WorkspaceEvidence, resource: PlannedResource, before: Digests | None
) -> Digests:
    in_state = shaped(resource, resource.recorded)
    recorded = digests_of(in_state)
    kept = recorded if before is None else before
    if resource.live is None:
        return kept | {FORMER[name]: kept[name] for name in FORMER if name in kept}
    block = evidence.block(resource)
    notes = {key: short for key, short in kept.items() if key.startswith("@")}
    in_cloud = shaped(resource, resource.live)
    quiet = resource.action == "no-op" and in_state == in_cloud
    if quiet and block and not block.ignores:
        return recorded | notes | {ARGUMENTS: arguments_digest(block)}
    if resource.declared is None or block is None:
        return kept
    live = _digests_like(in_cloud, in_state, recorded)
    values, unseen = _with_ignores_lifted(evidence, resource)
    declared = _digests_like(values, in_state, recorded)
    updated = {}
    for key in {*declared, *kept} - notes.keys():
        agreed = declared.get(key) in (live.get(key), recorded.get(key))
        source = declared if agreed and key.partition(".")[0] not in unseen else kept
        if key in source:
            updated[key] = source[key]
    if updated == declared:
        notes[ARGUMENTS] = arguments_digest(block)
    return updated | notes


def _digests_like(values: Values, other: Values, others_digests: Digests) -> Digests:
    """As `digests_of`, without hashing again the attributes that `other` has too."""
    differing = {
        name for name in values.keys() | other.keys() if values.get(name) != other.get(name)
    }
    alike = {key: d for key, d in others_digests.items() if key.partition(".")[0] not in differing}
    return alike | digests_of({name: values.get(name) for name in differing})


def _with_ignores_lifted(
    evidence: WorkspaceEvidence, resource: PlannedResource
) -> tuple[Values, set[str]]:
    """What the code gives, and the attributes for which that is not known."""
    values = declared_values(resource)
    if (block := evidence.block(resource)) and not block.ignores:
        return values, set()
    ignored = {name for name in values if evidence.ignore_over(resource, (name,))}
    probed = evidence.probe.by_address.get(resource.address) if evidence.probe else None
    if probed is None or probed.declared is None:
        return values, ignored
    lifted = declared_values(probed)
    unseen = {name for name in ignored if has_unknown(lifted.get(name))}
    return values | {name: lifted.get(name) for name in ignored}, unseen
