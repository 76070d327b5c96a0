"""Every candidate for a family has one decision."""

import json
import re

from tools.reference import left_out
from trueup.aws.children.keys import families_declared_by
from trueup.aws.services import FAMILIES, LISTINGS, WRITES, terraform_type
from trueup.providers import READ_ONLY_FOLDER


def names_in(table):
    return sorted(name for names in table.values() for name in names.split())


def test_each_type_that_is_named_like_a_child_is_covered_or_has_one_reason():
    undecided = [
        name.removeprefix("aws_")
        for name in json.loads((READ_ONLY_FOLDER / "aws.json").read_text())
        if re.search(left_out.CHILD_LIKE_TYPE, name)
        and not families_declared_by(name)
        and terraform_type(name) not in LISTINGS
        and name.split("_")[1] not in left_out.SERVICES_LEFT_OUT.split()
    ]
    assert sorted(undecided) == names_in(left_out.TYPES_LEFT_OUT)


def test_each_call_that_adds_something_is_covered_or_has_one_reason():
    undecided = {
        call
        for writes in WRITES.values()
        for call in writes.change.split()
        if re.match(left_out.ADDING_CALL, call)
        and not any(
            re.match(family.added_by, call) or f"{writes.service}:{call}" in family.write_actions
            for family in FAMILIES.values()
        )
    }
    assert sorted(undecided) == names_in(left_out.CALLS_LEFT_OUT)
