from trueup.sources.workspaces.quick.fingerprint import HeldResource
from trueup.sources.workspaces.quick.selection import Selection

VPC, GROUP, RULE = "aws_vpc.main", 'module.a["x"].aws_group.it', "aws_rule.it"
ON_GROUP = frozenset({VPC, "module.a.aws_group.it"})
HELD = {
    VPC: HeldResource("aws_vpc", "vpc-1"),
    **{
        f"{GROUP}[{n}]": HeldResource("aws_group", f"sg-{n}", depends_on=frozenset({VPC}))
        for n in range(2)
    },
    **{f"{RULE}[{n}]": HeldResource("aws_rule", f"r-{n}", depends_on=ON_GROUP) for n in range(2)},
}


def test_settled_dependencies_are_left_unread():
    selection = Selection(HELD, frozenset()).including([f"{RULE}[0]"])
    assert selection.targets == [f"{RULE}[0]"]
    assert selection.unread_ids() == {
        "aws_vpc": {"vpc-1"},
        "aws_group": {"sg-0", "sg-1"},
        "aws_rule": {"r-1"},
    }


def test_a_dependency_that_has_drifted_is_read_too():
    selection = Selection(HELD, frozenset({f"{GROUP}[1]"})).including([f"{RULE}[0]"])
    assert selection.chosen == {f"{RULE}[0]", f"{GROUP}[1]"}


def test_what_followed_from_drift_is_read_with_its_cause():
    unsettled = frozenset({f"{GROUP}[0]", f"{RULE}[0]"})
    assert Selection(HELD, unsettled).including([f"{GROUP}[0]"]).chosen == unsettled


def test_dependents_are_planned_as_whole_blocks():
    selection = Selection(HELD, frozenset()).including([VPC]).including_dependents([VPC])
    assert (selection.targets, selection.is_most) == ([RULE, VPC, GROUP], True)
