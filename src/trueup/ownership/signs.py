"""Signs that other code or a service owns something whose state is out of reach.

Anyone can forge a tag or a user agent, so a sign hides nothing and resolves nothing. The finding
names it, and the `owner` guard stops a revert or an import until a person has looked.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from trueup.aws.inventory.lister import tag_map
from trueup.diff.mask import mask_tags
from trueup.model.drift.finding import Finding, Kind
from trueup.model.text import join_truncated, printable, truncate

_TOOLS = (
    r"terraform|terragrunt|(open)?tofu|\btf\b|pulumi|cloudformation|\bcdk|crossplane|ansible|"
    r"spacelift|env0|atlantis|eksctl|serverless|\biac\b"
)
_NAMES_A_TOOL = re.compile(_TOOLS, re.IGNORECASE)
# A key that says what made a thing, whatever the value: `ManagedBy=our-deployer`.
_NAMES_A_MANAGER = re.compile(r"(managed|provisioned|deployed)[\W_]?(by|with)$|provisioner$", re.I)
_MAY_NAME_A_TOOL = re.compile(r"by$|with$|tool|source|origin|creator|manage|automat|iac", re.I)
_NOBODY = re.compile(r"(?i)|false|no|none|0|n/?a|manual(ly)?|hand|console|human|click-?ops")
# What the AWS provider puts where the code gives no name or description.
_DEFAULTS_OF_TERRAFORM = re.compile(r"\bterraform-\d{18}[0-9a-f]{8}\b|Managed by Terraform")


def signs_in_tags(tags: Mapping[str, str]) -> list[str]:
    return [
        f"the tag {truncate(printable(f'{key}={value}'), 80)}"
        for key, value in sorted(mask_tags(dict(tags)).items())
        if _is_a_sign(key, str(value).strip())
    ]


def tags_of(value: Any) -> dict[str, str]:
    """A child's own tags, in either of the shapes that AWS gives."""
    tags = (value.get("tags") or value.get("Tags")) if isinstance(value, dict) else None
    return tag_map(tags) if tags else {}


def with_signs(finding: Finding) -> Finding:
    """Add the signs that the finding itself holds, and name them all. Call after attribution."""
    signs = tuple(dict.fromkeys((*finding.signs, *_signs_in(finding))))
    if not signs:
        return finding
    said = f"Other code or a service may own it, going by {join_truncated(signs)}."
    return replace(finding, signs=signs, note=" ".join(filter(None, (finding.note, said))))


def _is_a_sign(key: str, value: str) -> bool:
    if _NOBODY.fullmatch(value):
        return False
    if _NAMES_A_TOOL.search(key) or _NAMES_A_MANAGER.search(key):
        return True
    return bool(_MAY_NAME_A_TOOL.search(key) and _NAMES_A_TOOL.search(value))


def _signs_in(finding: Finding) -> Iterator[str]:
    # A managed parent's own tags say nothing of who added a child to it, or who changed it.
    name = ""
    if finding.kind is Kind.UNMANAGED:
        yield from signs_in_tags(finding.tags)
        name = f"{finding.resource_id} {finding.summary}"
    elif finding.child:
        yield from signs_in_tags(tags_of(finding.child.value))
        name = finding.child.label
    if _DEFAULTS_OF_TERRAFORM.search(name):
        yield "a name of the kind that Terraform makes up"
    if finding.actor and finding.actor.through:
        yield f"CloudTrail, which shows that {finding.actor.through} made the call"
