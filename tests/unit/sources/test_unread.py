"""What an unread stack or list of stacks could have owned."""

import pytest

from tests.support.decisions import ACCOUNT, project_with
from trueup.model.estate.cloud_object import InventoryItem
from trueup.ownership.unread import unread_owners


@pytest.mark.parametrize(
    ("account", "region", "could_own"),
    [
        (ACCOUNT, "ap-south-1", True),
        (ACCOUNT, None, True),
        (ACCOUNT, "eu-west-1", False),
        ("210987654321", "ap-south-1", False),
    ],
)
def test_a_denied_region_withholds_itself_and_what_is_global(
    store, tmp_path, account, region, could_own
):
    (owner,) = unread_owners(project_with(store, tmp_path), [f"stacks:{ACCOUNT}/ap-south-1"])
    assert owner.may_own(InventoryItem("aws_vpc", "vpc-1", account, region)) is could_own
