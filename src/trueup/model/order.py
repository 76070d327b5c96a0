"""Changes of a list's order."""

from collections.abc import Sequence

from trueup.model.finding import Change
from trueup.model.patterns import fits_path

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
