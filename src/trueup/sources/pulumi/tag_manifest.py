"""Who owns which tag keys, from a Pulumi export. Values are never kept."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from trueup.aws.services import LISTINGS, terraform_type
from trueup.aws.tags.tag_calls import UNTAGGABLE
from trueup.model.clock import now
from trueup.model.drift.finding import Tool
from trueup.model.estate.tags import TagManifest, TagOwnership, TagResource, parse_arn, plain_arn
from trueup.ownership.tag_keys import keys_in

_PULUMI_SECRET = "4dabf18193072939515e22adb298388d"  # the key that marks an encrypted value


def pulumi_manifest(target: str, export: Mapping[str, Any]) -> TagManifest:
    resources = tuple(pulumi_ownership(target, export))
    return TagManifest(target, Tool.PULUMI, now(), resources, remote_state=True)


def pulumi_ownership(target: str, export: Mapping[str, Any]) -> Iterator[TagOwnership]:
    """Only the provider's `ignoreTags` counts: `ignoreChanges` follows the last refresh."""
    resources = (export.get("deployment") or {}).get("resources") or ()
    inputs = {f"{r.get('urn')}::{r.get('id')}": r.get("inputs") or {} for r in resources}
    for resource in resources:
        outputs = resource.get("outputs") or {}
        arn = parse_arn(outputs["arn"]) if isinstance(outputs.get("arn"), str) else None
        # An export leaves out empty tags, so the type has to say that it takes them.
        kind = terraform_type(resource.get("type", ""))
        taggable = outputs.keys() & {"tags", "tagsAll"} or (
            kind in LISTINGS and kind not in UNTAGGABLE
        )
        if not arn or resource.get("external") or not taggable:
            continue
        provider = inputs.get(resource.get("provider"), {})
        ignored = _setting(provider.get("ignoreTags"))
        own = (resource.get("inputs") or {}).get("tags")
        declared = keys_in(own) | keys_in(_setting(provider.get("defaultTags")).get("tags"))
        yield TagOwnership(
            TagResource(
                plain_arn(outputs["arn"]),
                arn.account,
                arn.region or None,
                resource.get("type"),
                resource.get("id"),
                target,
                resource["urn"],
            ),
            tuple(sorted(declared - {"__defaults"})) if _PULUMI_SECRET not in declared else (),
            tuple(ignored.get("keys") or ()),
            tuple(filter(None, ignored.get("keyPrefixes") or ())),
            unknown="its tags are a Pulumi secret" if _PULUMI_SECRET in declared else None,
        )


def _setting(value: Any) -> dict[str, Any]:
    """Pulumi keeps a provider's nested settings as JSON text."""
    try:
        value = json.loads(value) if isinstance(value, str) else value
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}
