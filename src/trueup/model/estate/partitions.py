"""AWS's partitions. Each has its own ARNs, credentials and home for global services.

Tables spell ARNs for the commercial partition. Use `partition_of(region).localised(arn)` before
sending one to AWS, and `commercial(arn)` before looking one up.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Partition:
    name: str
    region_prefix: str
    global_region: str  # where Route 53, CloudFront and Organizations are called and logged
    iam_region: str | None = None  # where IAM is, if that is elsewhere
    dns_suffix: str = "amazonaws.com"

    def home_of(self, service: str) -> str:
        """The region that takes and logs a global service's calls."""
        if self.name == "aws" and service in _IN_OREGON:
            return "us-west-2"
        return (service == "iam" and self.iam_region) or self.global_region

    @property
    def global_regions(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.global_region, self.iam_region)))

    def localised(self, text: str) -> str:
        """Move the ARNs in a text here. Tables and defaults spell them all with `arn:aws:`."""
        return text.replace("arn:aws:", f"arn:{self.name}:")


COMMERCIAL = Partition("aws", "", "us-east-1")
PARTITIONS = (
    Partition("aws-cn", "cn-", "cn-northwest-1", "cn-north-1", "amazonaws.com.cn"),
    Partition("aws-us-gov", "us-gov-", "us-gov-west-1"),
    Partition("aws-eusc", "eusc-", "eusc-de-east-1", dns_suffix="amazonaws.eu"),
    Partition("aws-iso", "us-iso-", "us-iso-east-1", dns_suffix="c2s.ic.gov"),
    Partition("aws-iso-b", "us-isob-", "us-isob-east-1", dns_suffix="sc2s.sgov.gov"),
    Partition("aws-iso-e", "eu-isoe-", "eu-isoe-west-1", dns_suffix="cloud.adc-e.uk"),
    Partition("aws-iso-f", "us-isof-", "us-isof-south-1", dns_suffix="csp.hci.ic.gov"),
    COMMERCIAL,
)
_IN_OREGON = ("globalaccelerator", "networkmanager")


def partition_of(place: str | None) -> Partition:
    """The partition of a region or an ARN."""
    if place and place.startswith("arn:"):
        return next((p for p in PARTITIONS if p.name == place.split(":")[1]), COMMERCIAL)
    return next(p for p in PARTITIONS if (place or "").startswith(p.region_prefix))


def partition_among(places: Iterable[str | None]) -> Partition:
    """The first partition besides the commercial one that any of these regions or ARNs is in."""
    return next((p for p in map(partition_of, places) if p is not COMMERCIAL), COMMERCIAL)


def commercial(arn: str) -> str:
    """Spell an ARN as tables and defaults do, to compare it with them."""
    return re.sub(r"^arn:aws[a-z-]*:", "arn:aws:", arn)
