"""Write and read manifest files, and keep the imported ones in the ledger."""

import base64
import hashlib
import json
import zlib
from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from trueup.model.clock import now, timestamp
from trueup.model.errors import TrueupError
from trueup.model.estate.tags import TagEvent, TagManifest, parse_arn
from trueup.store.tags.records import MANIFEST_JSON
from trueup.tags.ledger.ledger import Ledger
from trueup.tags.sheet import read_text

_HEAD = "manifest"
_PART = "manifest-part"
_PART_SIZE = 300_000  # a DynamoDB item holds 400 KB
_CLOCK_SKEW = timedelta(minutes=5)
_LINGER = timedelta(hours=1)  # a worker may be halfway through reading the old parts


class _File(BaseModel):
    version: Literal[1] = Field(alias="schema")
    manifests: list[TagManifest]


def manifest_text(manifests: Iterable[TagManifest]) -> str:
    """Without local paths: whoever imports it can judge it only by its age."""
    bodies = [
        MANIFEST_JSON.dump_python(_portable(manifest), mode="json", exclude_defaults=True)
        for manifest in manifests
    ]
    return json.dumps({"schema": 1, "manifests": bodies}, indent=2)


def _portable(manifest: TagManifest) -> TagManifest:
    return replace(manifest, sources={}, settings="", remote_state=False)


def read_manifests(file: Path) -> list[TagManifest]:
    try:
        manifests = _File.model_validate_json(read_text(file)).manifests
    except ValidationError as invalid:
        error = invalid.errors()[0]
        place = ".".join(map(str, error["loc"])) or "the file"
        raise TrueupError(
            f"{file} is not what `trueup tags manifest` writes: {place}: {error['msg']}"
        ) from None
    for manifest in manifests:
        if manifest.known_at.tzinfo is None or manifest.known_at > now() + _CLOCK_SKEW:
            raise TrueupError(f"{file}: known_at of {manifest.target} has no zone, or lies ahead")
        for resource in (ownership.resource for ownership in manifest.resources):
            arn = parse_arn(resource.arn)
            if arn is None or arn.account not in ("", resource.account):
                raise TrueupError(f"{file}: {resource.arn!r} is not an ARN in {resource.account}")
    return [_portable(manifest) for manifest in manifests]


def import_manifest(ledger: Ledger, manifest: TagManifest, source: str) -> bool:
    """False if the ledger holds a later one, as when two pipelines finish out of order."""
    name = json.dumps([source, manifest.target])
    earlier = ledger.records.get(_HEAD, [name]).get(name)
    if earlier and json.loads(earlier)["known_at"] > manifest.known_at.timestamp():
        return False
    packed = base64.b64encode(zlib.compress(MANIFEST_JSON.dump_json(manifest))).decode()
    digest = hashlib.sha256((name + packed).encode()).hexdigest()
    starts = range(0, len(packed), _PART_SIZE)
    parts = {f"{digest}:{start}": packed[start : start + _PART_SIZE] for start in starts}
    head = {"known_at": manifest.known_at.timestamp(), "parts": list(parts)}
    ledger.records.put(_PART, parts)
    ledger.records.put(_HEAD, {name: json.dumps(head)})
    old = set(json.loads(earlier)["parts"] if earlier else ()) - parts.keys()
    ledger.records.put(_PART, ledger.records.get(_PART, old), now() + _LINGER)
    detail = {"target": manifest.target, "source": source, "known_at": timestamp(manifest.known_at)}
    ledger.audit([TagEvent("import", "done", "", detail=detail)])
    return True


def imported_heads(ledger: Ledger) -> list[str]:
    """One for each imported manifest. A head changes whenever its manifest does."""
    return sorted(ledger.records.get(_HEAD).values())


def imported(ledger: Ledger, head: str) -> TagManifest:
    names = json.loads(head)["parts"]
    parts = ledger.records.get(_PART, names)
    if len(parts) < len(names):
        raise TrueupError("part of an imported manifest is gone from the ledger; import it again")
    packed = "".join(parts[name] for name in names)
    return MANIFEST_JSON.validate_json(zlib.decompress(base64.b64decode(packed)))
