"""Recognise two kinds of change: images that a deploy puts in place, and a list in a new order."""

from collections.abc import Sequence

from trueup.model.drift.assessment import Deployment
from trueup.model.drift.finding import Change
from trueup.model.paths import names_in
from trueup.model.patterns import fits_path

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


# Lists that stand for sets. In any other list, the order is taken to count.
_UNORDERED = (
    "*_ids *_arns *_names *_groups *subnets *zones *cidr* *_ranges *_ips *_addresses *tags *labels "
    "*_methods *_origins *_headers *_types *_exports *_scopes *_urls *_uris *_flows *attributes "
    "*_providers *_definitions *_indexes *_configurations *_settings *_variables *_keys "
    "*permissions *actions *resources *principals *members *users *roles *policies *records "
    "*aliases *_options *verbs *protocols *ports *_mappings *dimensions *events *values "
    "*scopes *addresses *regions *metrics *targets *entries *includes *excludes *_servers *_fields "
    "*intents *compatibilities *filters *filters_config archive_rules *_specification_list "
    "vpc_zone_identifier "
    "ingress egress route inline_policy environment secrets parameter parameters setting"
)
_ORDERED = "dns_* *domain_name_servers ordered_* default_actions ^actions ^values key_schema"


def is_reordering(change: Change) -> bool:
    """Any other change to a list is given element by element."""
    sides = (change.declared, change.live)
    return not change.element and all(isinstance(side, list) and side for side in sides)


def order_counts(names: Sequence[str]) -> bool:
    return fits_path(_ORDERED, names) or not fits_path(_UNORDERED, names)
