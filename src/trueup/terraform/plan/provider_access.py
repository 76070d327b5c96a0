"""`provider_access` says how each of a plan's AWS providers gets its credentials."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from trueup.model.estate.workspace import AwsAccess
from trueup.terraform.plan.document import Plan

OUTPUT_PREFIX = "trueup_aws_"  # of the outputs that a scan adds; the provider's alias follows
EACH = "trueup_each"  # in such an output, the settings of each instance of a provider
# With any of these the provider signs in by a way that trueup does not follow.
_OTHER_WAYS_IN = {
    "access_key",
    "assume_role_with_web_identity",
    "shared_config_files",
    "shared_credentials_files",
}
_UNKNOWN = object()


@dataclass(frozen=True, slots=True)
class ProviderAccess:
    access: AwsAccess
    is_certain: bool  # whether `access` is sure to lead to the provider's own account
    region: str | None


def provider_access(plan: Plan, env: Mapping[str, str]) -> dict[str, ProviderAccess]:
    """By provider key. `env` is the workspace's own."""
    own = tuple(sorted(item for item in env.items() if item[0].startswith("AWS_")))
    found = {}
    providers = (plan.document.get("configuration") or {}).get("provider_config") or {}
    for key, provider in providers.items():
        if provider.get("name") != "aws" and not provider.get("full_name", "").endswith("/aws"):
            continue
        written = provider.get("expressions") or {}
        settings = _worked_out(plan, provider) or {}
        instances = settings.get(EACH) or {}
        if not settings or EACH in settings:
            settings = _constants(written)
        found[key] = _access(own, settings, written)
        for name, given in instances.items():
            found[f"{key}[{json.dumps(name, ensure_ascii=False)}]"] = _access(own, given, written)
    return found


def _access(
    env: tuple[tuple[str, str], ...], settings: Mapping[str, Any], written: Mapping[str, Any]
) -> ProviderAccess:
    roles = [role for role in settings.get("assume_role", ()) if role.get("role_arn")]
    role = roles[-1] if roles else {}
    asked = (settings.get("profile"), role.get("role_arn"), role.get("external_id"))
    is_certain = _UNKNOWN not in asked and len(roles) < 2 and _OTHER_WAYS_IN.isdisjoint(written)
    access = AwsAccess(env, *map(_text, asked))
    return ProviderAccess(access, is_certain, _text(settings.get("region")))


def _worked_out(plan: Plan, provider: Mapping[str, Any]) -> dict[str, Any] | None:
    if provider.get("module_address"):
        return None
    outputs = (plan.document.get("planned_values") or {}).get("outputs") or {}
    value = outputs.get(OUTPUT_PREFIX + provider.get("alias", ""), {}).get("value")
    return value if isinstance(value, dict) else None


def _constants(expressions: Mapping[str, Any]) -> dict[str, Any]:
    """Never the value of a variable that an expression names: it may do more than name it."""
    return {
        name: [_constants(block) for block in written]
        if isinstance(written, list)
        else written.get("constant_value", _UNKNOWN)
        for name, written in expressions.items()
    }


def _text(value: Any) -> str | None:
    return value if value and isinstance(value, str) else None
