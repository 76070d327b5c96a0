"""Read the managed policies that a revert would detach, so that the guards see what they say.

A scan knows only the ARN of an attached policy. One that someone attached during an incident may
deny, whatever its name, and detaching it would then widen access.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from trueup.aws.client import AwsError
from trueup.aws.pagination import pages
from trueup.model.drift.finding import Change, Finding
from trueup.model.remedies.fix import Step
from trueup.policy.assess import assess
from trueup.policy.edit import Edit
from trueup.project import Project
from trueup.sources.cloud import cloud_for

_CUSTOMER_MANAGED = re.compile(r"arn:[\w-]+:iam::(\d{12}):policy/.+")


def with_policies_read(project: Project, finding: Finding, steps: Sequence[Step]) -> list[Step]:
    return [
        replace(step, changes=tuple(_read(project, finding, change) for change in step.changes))
        for step in steps
    ]


def _read(project: Project, finding: Finding, change: Change) -> Change:
    is_detached = change.element and change.declared is None
    arn = _CUSTOMER_MANAGED.fullmatch(str(change.live)) if is_detached else None
    if arn is None:
        return change
    try:
        iam = cloud_for(project).client(arn[1], "iam", None)
        policy = next(pages(iam, "get_policy", PolicyArn=arn[0]))["Policy"]
        asked = {"PolicyArn": arn[0], "VersionId": policy["DefaultVersionId"]}
        document = next(pages(iam, "get_policy_version", **asked))["PolicyVersion"]["Document"]
    except AwsError:
        return change  # it stays a guess, which automation does not act on
    found = assess(finding.resource_type, {}, Edit(("policy",), None, document))
    return replace(change, assessment=found or change.assessment)
