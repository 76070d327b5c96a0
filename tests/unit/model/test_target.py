"""A target's name says what it is, whatever a user has called a folder."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trueup.model.estate.target import Target, TargetKind

ACCOUNT = "011122223333"
folders = st.sampled_from([*map(str, TargetKind), ".", "live/network"])
labels = st.sampled_from(["", "prod", "v1.2", ACCOUNT, "organization", f"{ACCOUNT}/eu-west-1"])


@pytest.mark.parametrize(
    "target",
    [
        Target.of_account(ACCOUNT),
        Target.inventory(ACCOUNT, None),
        Target.inventory(ACCOUNT, "eu-west-1"),
        Target.stack_list(ACCOUNT, "eu-west-1"),
        Target.stack(ACCOUNT, "eu-west-1", "web"),
        Target.pulumi("apps/web", "acme/prod"),
        Target.state_file("s3://states/web.tfstate"),
        Target.state_file("web"),
        Target.cloudtrail(ACCOUNT),
        Target.config_rules(ACCOUNT),
    ],
    ids=lambda target: target.name,
)
def test_a_name_gives_back_its_target(target):
    assert Target.parse(target.name) == target


@given(folders, labels)
def test_a_workspace_is_never_taken_for_another_kind(folder, label):
    workspace = Target.workspace(folder, label)
    assert Target.parse(workspace.name) == workspace
    assert workspace.is_workspace
    assert Target.typed_workspace(workspace.name) == workspace


@pytest.mark.parametrize("folder", list(TargetKind))
def test_an_ordinary_workspace_keeps_its_plain_name(folder):
    assert Target.workspace(folder, "prod").name == f"{folder}:prod"


@pytest.mark.parametrize("typed", ["network", "./network", "network/", "./network/"])
def test_a_workspace_as_a_shell_completes_it(typed):
    assert Target.typed_workspace(typed).name == "network"
