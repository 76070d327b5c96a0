"""Ask an `OwnershipIndex` who manages a resource, and whether that knowledge is still fresh."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from pathlib import Path

from trueup.model.clock import format_duration, now
from trueup.model.drift.finding import Tool
from trueup.model.estate.tags import SingleTag, TagManifest, TagOwnership, TagResource, parse_arn
from trueup.tags.ledger.ledger import Ledger
from trueup.tags.ledger.manifests import imported, imported_heads
from trueup.tags.ledger.scanned_manifests import scan_version, scanned_manifests
from trueup.tags.policy.ownership import ManifestEntry
from trueup.terraform import digest_of

_ANY_MANIFEST = 0  # a key beside the ids of the manifests


class OwnershipIndex:
    def __init__(self, manifests: Iterable[TagManifest], max_age: timedelta) -> None:
        self.manifests = list(manifests)
        self._max_age = max_age
        self._by_arn: dict[str, list[tuple[TagManifest, TagOwnership]]] = defaultdict(list)
        self._single_tags: dict[str, list[SingleTag]] = defaultdict(list)
        self._moved: dict[int, str | None] = {}
        # Managers first, so that what they say of a resource describes it.
        for manifest in sorted(self.manifests, key=lambda m: m.tool is Tool.INVENTORY):
            for ownership in manifest.resources:
                self._by_arn[ownership.resource.arn].append((manifest, ownership))
            for single in manifest.single_tags:
                self._single_tags[single.subject].append(single)

    def resources(self) -> list[TagResource]:
        return [entries[0][1].resource for entries in self._by_arn.values()]

    def resource(self, arn: str, account: str) -> TagResource:
        """What is known of it. For an ARN that names no account, that known account may differ."""
        if arn in self._by_arn:
            return self._by_arn[arn][0][1].resource
        parsed = parse_arn(arn)
        return TagResource(arn, account, parsed.region or None if parsed else None)

    def about(self, resource: TagResource) -> tuple[Sequence[ManifestEntry], Sequence[SingleTag]]:
        entries = self._by_arn.get(resource.arn, [])
        # A scan and a pipeline may both describe a workspace. The later one counts.
        latest = {m.target: (m, o) for m, o in sorted(entries, key=lambda e: e[0].known_at)}
        arn = parse_arn(resource.arn)
        names = {resource.arn, resource.resource_id, arn.name if arn else None}
        return (
            [ManifestEntry(m.tool, ownership, self.stale(m)) for m, ownership in latest.values()],
            [single for name in names if name for single in self._single_tags.get(name, ())],
        )

    def stale(self, manifest: TagManifest) -> str | None:
        age = now() - manifest.known_at
        if age > self._max_age:
            return f"what is known of {manifest.target} is {format_duration(age)} old"
        if manifest.tool is not Tool.INVENTORY:
            return self._has_moved(manifest)
        if _ANY_MANIFEST not in self._moved:
            # Any state that has moved may have taken the resource in.
            self._moved[_ANY_MANIFEST] = next(
                filter(None, map(self._has_moved, self.manifests)), None
            )
        return self._moved[_ANY_MANIFEST]

    def recheck_sources(self) -> None:
        self._moved.clear()

    def _has_moved(self, manifest: TagManifest) -> str | None:
        if id(manifest) not in self._moved:
            same = all(digest_of(Path(p)) == digest for p, digest in manifest.sources.items())
            moved = f"the code or state of {manifest.target} has changed since its scan"
            self._moved[id(manifest)] = None if same else moved
        return self._moved[id(manifest)]


class ManifestCache:
    """Hands out the current index, and reads the manifests again only when they have changed."""

    def __init__(self, ledger: Ledger, max_age: timedelta) -> None:
        self._ledger = ledger
        self._max_age = max_age
        self._version: object = None
        self._imported: dict[str, TagManifest] = {}
        self._index = OwnershipIndex((), max_age)

    def current(self) -> OwnershipIndex:
        store = self._ledger.store
        heads = imported_heads(self._ledger)
        version = (heads, store and scan_version(store))
        if version != self._version:
            self._imported = {h: self._imported.get(h) or imported(self._ledger, h) for h in heads}
            manifests = [*self._imported.values(), *(scanned_manifests(store) if store else ())]
            self._index = OwnershipIndex(manifests, self._max_age)
            self._version = version
        self._index.recheck_sources()
        return self._index
