"""`manifest_of` makes a workspace's tag manifest from the plans that its scan has made."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import jmespath

from trueup.aws.tags.tag_calls import SINGLE_TAGS, ec2_arn
from trueup.model.clock import now
from trueup.model.estate.tags import (
    SingleTag,
    TagManifest,
    TagOwnership,
    TagResource,
    parse_arn,
    plain_arn,
)
from trueup.model.estate.workspace import ResourceCode, Workspace
from trueup.ownership.tag_keys import keys_in, lifecycle_ignores
from trueup.terraform.engine.code_fingerprint import digest_of, settings_of, sources_in
from trueup.terraform.engine.session import EngineSession
from trueup.terraform.engine.working_copy import local_state
from trueup.terraform.plan.document import Plan, PlannedResource
from trueup.terraform.tags.provider import ProviderTags, provider_tags

NEEDS_FULL_SCAN = "ignore_changes hides which keys the code declares, and was not lifted"
_GROUP = "aws_autoscaling_group"


def manifest_of(
    session: EngineSession, plan: Plan, code: Mapping[str, ResourceCode], lifted: Plan | None
) -> TagManifest:
    workspace = session.workspace
    providers = _providers(session, plan.document)
    resources = []
    for resource in filter(_is_taggable, plan.by_address.values()):
        key, block = plan.provider_key(resource), code.get(resource.config_address)
        if subject := _subject(resource, workspace):
            ownership = _ownership(
                subject,
                resource,
                lifted.by_address.get(resource.address) if lifted else None,
                plan.blocks.get(resource.config_address, {}).get("expressions", {}),
                block.ignores if block else (),
                providers.get(key.partition("[")[0], providers[""]),
            )
            takes_tags = block and (block.caller is None or "tags" in block.caller.variables)
            place = block.location(workspace.root) if block and takes_tags else None
            resources.append(replace(ownership, location=place, provider=key))
    state = local_state(workspace)
    return TagManifest(
        workspace.target,
        workspace.engine,
        now(),
        tuple(resources),
        tuple(filter(None, map(_single_tag, plan.resources))),
        sources_in(session.files.reach) | {str(state): digest_of(state)},
        remote_state=session.files.has_backend,
        settings=settings_of(workspace),
    )


def _providers(session: EngineSession, document: Mapping[str, Any]) -> dict[str, ProviderTags]:
    variables = {name: v.get("value") for name, v in document.get("variables", {}).items()}
    modules = session.modules()
    found = {"": provider_tags({}, None, {}, session.env)}
    for key, config in document.get("configuration", {}).get("provider_config", {}).items():
        if config.get("full_name", "").endswith("/aws") or config.get("name") == "aws":
            module = ".".join(config.get("module_address", "").split(".")[1::2])
            given = {} if module else variables
            found[key] = provider_tags(config, modules.get(module), given, session.env)
    return found


def _is_taggable(resource: PlannedResource) -> bool:
    live = resource.live if resource.type.startswith("aws_") else None
    return live is not None and ("tags_all" in live or resource.type == _GROUP)


def _subject(resource: PlannedResource, workspace: Workspace) -> TagResource | None:
    text = resource.arn or ec2_arn(resource.id, resource.account, resource.region) or ""
    arn = parse_arn(text)
    if arn is None or arn.service == "cloudformation":
        return None
    return TagResource(
        plain_arn(text),
        arn.account or resource.account or "",
        arn.region or resource.region,
        resource.type,
        resource.id,
        workspace.target,
        resource.address,
        workspace.owner,
    )


def _ownership(
    subject: TagResource,
    resource: PlannedResource,
    unignored: PlannedResource | None,
    expressions: Mapping[str, Any],
    ignores: tuple[str, ...],
    provider: ProviderTags,
) -> TagOwnership:
    if resource.declared is None or "delete" in resource.actions:
        return TagOwnership(subject, unknown="the next apply destroys, replaces or forgets it")
    attribute = "tag" if resource.type == _GROUP else "tags"
    keys, every = lifecycle_ignores(ignores, attribute)
    source = unignored or resource
    after, pending = (
        source.declared or {},
        source.unknown if isinstance(source.unknown, dict) else {},
    )
    own = keys_in(after.get(attribute)) | keys_in(pending.get(attribute))
    defaults = (keys_in(after.get("tags_all")) | keys_in(pending.get("tags_all"))) - own
    defaults |= set(provider.defaults or ()) if attribute == "tags" else set()
    doubt = provider.doubt
    if (keys or every) and unignored is None:
        # The plan repeats the live value of an ignored key, whatever the code says.
        written = expressions.get(attribute, {"constant_value": None})
        if isinstance(written, dict) and "constant_value" in written:
            own = keys_in(written["constant_value"])
        else:
            own = set() if every else own - keys
            keys = set()
            every = False
            doubt = NEEDS_FULL_SCAN
    computed = pending.get(attribute) is True or (
        pending.get("tags_all") is True and provider.defaults is None
    )
    return TagOwnership(
        subject,
        tuple(sorted(own | defaults)),
        tuple(sorted(keys.union(provider.ignored))),
        (*provider.ignored_prefixes, "") if every else provider.ignored_prefixes,
        doubt,
        "its tags are known only after an apply" if computed else None,
    )


def _single_tag(resource: PlannedResource) -> SingleTag | None:
    if resource.type not in SINGLE_TAGS or not resource.declared:
        return None
    subject, key = (jmespath.search(at, resource.declared) for at in SINGLE_TAGS[resource.type])
    return SingleTag(subject, key, resource.address) if subject and key else None
