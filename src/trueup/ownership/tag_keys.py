"""Helpers with which a source builds its `TagManifest`. Tag values are never kept."""

from collections.abc import Sequence
from typing import Any

from trueup.model.estate.tags import TagManifest
from trueup.model.estate.workspace import IGNORE_ALL
from trueup.model.paths import split_path
from trueup.store.tags.records import MANIFEST_JSON, TOPIC


def keys_in(value: Any) -> set[str]:
    """List the keys of a `tags` map, or of an Auto Scaling group's `tag` blocks."""
    if isinstance(value, list):
        return {block["key"] for block in value if isinstance(block, dict) and block.get("key")}
    return {k for k, v in value.items() if v is not None} if isinstance(value, dict) else set()


def lifecycle_ignores(entries: Sequence[str], attribute: str) -> tuple[set[str], bool]:
    """The keys that `ignore_changes` lets live, and whether that is all of them.

    An entry for `tags_all` saves none: the next plan still wants the key gone.
    """
    paths = [split_path(entry) for entry in entries]
    keys = {str(path[1]) for path in paths if len(path) == 2 and path[0] == attribute == "tags"}
    return keys, (IGNORE_ALL,) in paths or (attribute,) in paths


def manifest_scan_state(manifest: TagManifest) -> dict[str, Any]:
    """The manifest as a scan leaves it in the store, by topic."""
    return {TOPIC: MANIFEST_JSON.dump_python(manifest, mode="json", exclude_defaults=True)}
