import botocore.session
import pytest

from trueup.model.estate.partitions import COMMERCIAL, partition_among, partition_of

KNOWN = botocore.session.get_session().get_data("partitions")["partitions"]


@pytest.mark.parametrize("known", KNOWN, ids=lambda known: known["id"])
def test_every_region_and_arn_leads_to_the_partition_that_botocore_gives(known):
    regions = [name for name in known["regions"] if not name.endswith("-global")]
    (partition,) = {partition_of(place) for place in (*regions, f"arn:{known['id']}:s3:::a")}
    assert (partition.name, partition.global_region, partition.dns_suffix) == (
        known["id"],
        known["outputs"]["implicitGlobalRegion"],
        known["outputs"]["dnsSuffix"],
    )


def test_global_services_have_different_homes():
    china = partition_among([None, "eu-west-1", "cn-north-1"])
    assert (china.home_of("iam"), china.home_of("route53")) == ("cn-north-1", "cn-northwest-1")
    assert COMMERCIAL.home_of("globalaccelerator") == "us-west-2"
