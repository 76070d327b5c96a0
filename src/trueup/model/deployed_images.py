"""Recognise the changes that a deploy pipeline makes."""

from trueup.model.deployment import Deployment
from trueup.model.finding import Change
from trueup.model.paths import names_in

_IMAGES = ("image_uri", "image_identifier")


def deployment_of(change: Change) -> Deployment | None:
    """Give the images that the change puts in place, where those are known."""
    if change.masked:
        return None
    if change.deployment:
        return change.deployment
    *above, name = names_in(change.path) or ("",)
    is_an_image = name in _IMAGES or (name == "image" and any("container" in n for n in above))
    was = change.declared if change.planned else change.recorded
    if (
        is_an_image
        and isinstance(was, str)
        and isinstance(change.live, str)
        and was
        and change.live
    ):
        return Deployment((change.live,), (change.recorded if was.startswith("(") else was,))
    return None


def is_new_revision(change: Change) -> bool:
    """Whether it points an ECS service at another revision of the same task definition."""
    sides = (
        change.recorded if str(change.declared).startswith("(") else change.declared,
        change.live,
    )
    families = {family_of(side) if isinstance(side, str) else None for side in sides}
    return change.path == "task_definition" and len(families) == 1 and None not in families


def family_of(task_definition: str) -> str:
    return task_definition.rpartition("/")[2].partition(":")[0]


def is_a_deploy(change: Change) -> bool:
    return change.path == "task_definition" or deployment_of(change) is not None
