"""What trueup knows about AWS: one module for each service, and the tables gathered from them.

Every module or package here defines `SERVICE`, and is found without being listed.
"""

import re
from functools import lru_cache
from importlib import import_module
from pkgutil import iter_modules

from trueup.aws.rows.children import ChildFamily
from trueup.aws.rows.service import AggregatedType, AwsService, ResourceType


def _services() -> dict[str, AwsService]:
    modules = (import_module(f"{__name__}.{found.name}") for found in iter_modules(__path__))
    by_name = {module.SERVICE.name: module.SERVICE for module in modules}
    return dict(sorted(by_name.items()))


SERVICES = _services()
TYPES = {row.name: row for service in SERVICES.values() for row in service.types}
AGGREGATED_TYPES = {row.name: row for service in SERVICES.values() for row in service.aggregated}
LISTINGS = {name: row.listing for name, row in TYPES.items() if row.listing}
WRITES = {name: row.writes for name, row in TYPES.items() if row.writes}
FAMILIES = {family.name: family for row in TYPES.values() for family in row.children}

COMPLETED_BY = {name: row.completed_by for name, row in TYPES.items() if row.completed_by}
# For each family whose children a quick scan sees in their parent's digest, the parent's type.
PARENT_TYPES = {
    family.name: name for name in LISTINGS for family in TYPES[name].children if family.in_bulk_read
}
BULK_READ_ACTIONS = frozenset(
    read.action
    for row in TYPES.values()
    for read in (row.completed_by, row.partly_shown_by)
    if read
)
GLOBAL_SERVICES = ("iam", "route53", "cloudfront", "organizations")


def is_global(resource_type: str) -> bool:
    """Whether a Terraform or CloudFormation type belongs to a service that has no regions."""
    cloud, service, *rest = [*re.split("::|_", resource_type.lower()), ""]
    return cloud == "aws" and service in GLOBAL_SERVICES and rest[:1] != ["resolver"]


def row_for(resource_type: str) -> ResourceType:
    """Look up a type. One with no row, from any provider, gets an empty one."""
    return TYPES.get(resource_type) or ResourceType(resource_type)


def families_of(resource_type: str) -> tuple[ChildFamily, ...]:
    """The kinds of child that are read on a type, or on another of the provider's names for it."""
    if not resource_type.startswith("aws_"):
        return ()
    return (TYPES.get(resource_type) or row_for(terraform_type(resource_type))).children


def spelling(name: str) -> str:
    """One key for a type's spellings. CloudFormation's family and Terraform's are kept apart,
    because AWS::IAM::Policy is not aws_iam_policy."""
    family = "cfn" if name.startswith(("AWS::", "awscc_", "aws-native:")) else "tf"
    words = re.sub(r"^(AWS::|awscc_|aws-native:|aws_|aws:)|/\w+", "", name)
    return f"{family}:{re.sub(r'[_:]', '', words).lower()}"


def _spellings() -> dict[str, str]:
    rows: list[ResourceType | AggregatedType] = [*TYPES.values(), *AGGREGATED_TYPES.values()]
    known = {spelling(row.name): row.name for row in rows}
    for row in rows:
        if row.cloudformation:
            known[spelling(row.cloudformation)] = row.name
            # Pulumi's classic provider mostly follows CloudFormation's words.
            known.setdefault(spelling(row.cloudformation).replace("cfn:", "tf:"), row.name)
        known |= {spelling(other): row.name for other in row.also_known_as}
    return known


_SPELLINGS = _spellings()


@lru_cache(maxsize=4096)
def terraform_type(name: str) -> str:
    """The row's name for a CloudFormation, Pulumi or other Terraform type; else `name` itself."""
    if not name.startswith(("aws", "AWS::", "Custom::")):
        return name
    return _SPELLINGS.get(spelling(name), name)
