"""A new rule is named after the groups that it joins, and not after their ids."""

from trueup.sources.workspaces.edits.imports.names import names_in, with_names
from trueup.terraform.plan.document import Plan, PlannedResource


def group(address, group_id):
    live = {"id": group_id, "arn": f"arn:aws:ec2:::security-group/{group_id}"}
    return PlannedResource(address, "aws_security_group", live=live)


def test_an_id_of_the_workspace_becomes_its_blocks_or_its_modules_name():
    groups = [
        group("aws_security_group.web", "sg-00000001"),
        group('module.db["a.b"].aws_security_group.this[0]', "sg-00000002"),
    ]
    label = "sg-00000001 111122223333/sg-00000002 sg-00000003"
    assert with_names(label, names_in(Plan(groups, {}))) == "web db sg-00000003"
