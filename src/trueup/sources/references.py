"""Ask AWS what a value refers to, where a plan or a stack shows only the reference.

A service's `task_definition` says that a revision moved, and not what it now runs. A key's alias
does not say which key it names. Each is read only when it differs, and only once.
"""

from dataclasses import replace
from functools import cache
from typing import Any

from trueup.aws.client import AwsClients, AwsError, aws_errors
from trueup.diff.compare import Difference, compare
from trueup.diff.mask import mask_text
from trueup.model.drift.assessment import Deployment
from trueup.model.drift.finding import Change
from trueup.model.patterns import snake_case
from trueup.policy.assess import assess
from trueup.policy.edit import Edit

# What ECS itself gives each revision.
_OF_A_REVISION = (
    *("taskDefinitionArn", "revision", "status", "registeredAt", "registeredBy", "deregisteredAt"),
    *("requiresAttributes", "compatibilities", "deleteRequestedAt"),
)


class References:
    def __init__(self, cloud: AwsClients) -> None:
        self._cloud = cloud
        self._ask = cache(self._answer)

    def key_arn(self, account: str, region: str | None, alias: str) -> str | None:
        """Give None if the alias cannot be read."""
        answer = self._ask(account, region, "kms", "describe_key", KeyId=alias)
        return answer and str(answer["KeyMetadata"]["Arn"])

    def with_deployment(self, account: str | None, region: str | None, change: Change) -> Change:
        """Add to a change of a service's task definition what differs between the revisions."""
        if change.path != "task_definition" or change.masked or not account:
            return change
        was = change.declared if change.planned else change.recorded
        names = (change.recorded if str(was).startswith("(") else was, change.live)
        declared, live = (self._revision(account, region, name) for name in names)
        if declared is None or live is None:
            return change
        edits = [d for d in compare(declared, declared, live) if not _is_an_image(d)]
        former = _images(declared)
        deployment = Deployment(
            tuple(image for image in _images(live) if image not in former),
            former,
            tuple(dict.fromkeys(mask_text(_subject(edit)) for edit in edits)),
        )
        found = (
            assess("aws_ecs_task_definition", live, Edit(d.steps, d.declared, d.live, d.element))
            for d in edits
        )
        worse = (one for one in found if one and one.is_worse)
        gravest = min(worse, key=lambda one: one.stake.rank, default=None)
        # A revert also rolls the code back, so it is never known to be harmless.
        assessment = gravest and replace(gravest, is_guess=True)
        return replace(change, deployment=deployment, assessment=assessment)

    def _revision(self, account: str, region: str | None, name: Any) -> dict[str, Any] | None:
        if not isinstance(name, str) or not name:
            return None
        answer = self._ask(account, region, "ecs", "describe_task_definition", taskDefinition=name)
        if answer is None:
            return None
        fields = answer["taskDefinition"].items()
        return {snake_case(key): value for key, value in fields if key not in _OF_A_REVISION}

    def _answer(
        self, account: str, region: str | None, service: str, call: str, **arguments: str
    ) -> Any:
        try:
            with aws_errors():
                return getattr(self._cloud.client(account, service, region), call)(**arguments)
        except AwsError:
            return None


def _images(revision: dict[str, Any]) -> tuple[str, ...]:
    containers = revision.get("container_definitions") or ()
    return tuple(dict.fromkeys(mask_text(c["image"]) for c in containers if c.get("image")))


def _is_an_image(difference: Difference) -> bool:
    return difference.names == ("container_definitions", "image")


def _subject(difference: Difference) -> str:
    """The field of the revision or of its container, with none of the user's own keys."""
    is_in_a_container = difference.attribute == "container_definitions"
    return difference.names[:2][-1] if is_in_a_container else difference.attribute
