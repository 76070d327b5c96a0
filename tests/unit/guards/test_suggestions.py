from dataclasses import replace

import pytest

from trueup.model.drift.finding import Change, Finding, Kind, Obstacles, RemedyMode, Tool
from trueup.report.wording import next_steps


def changed(path, declared, live, planned=True, **more):
    change = Change(path, declared, declared, live, planned=planned)
    return Finding("a1b2c3d4", Kind.CHANGED, "app", "a.b", "a", "", (change,), **more)


PLAIN = changed("timeout", 10, 60)
GONE = Finding("a1b2c3d4", Kind.DELETED, "app", "a.b", "aws_iam_group", "")
STRAY = replace(GONE, kind=Kind.UNMANAGED, address=None, tool=Tool.INVENTORY)


@pytest.mark.parametrize(
    ("finding", "commands"),
    [
        (PLAIN, ["revert", "adopt"]),
        (changed("max_size", 2, 6), ["adopt"]),
        (changed("timeout", None, 60, planned=False), ["adopt"]),
        (changed("code_sha256", "a", "b"), ["exempt"]),
        (replace(PLAIN, action="replace"), ["adopt"]),
        (replace(PLAIN, remedy=RemedyMode.NEVER), ["adopt"]),
        (replace(PLAIN, obstacles=Obstacles(adopt=("timeout",))), ["revert"]),
        (replace(PLAIN, obstacles=Obstacles(adopt=("other",))), ["revert", "adopt"]),
        (replace(PLAIN, obstacles=Obstacles(("timeout",), ("timeout",))), ["exempt"]),
        (GONE, ["revert"]),
        (replace(GONE, resource_type="aws_s3_bucket"), ["adopt"]),
        (replace(STRAY, obstacles=Obstacles(adopt=("",))), ["show"]),
    ],
)
def test_no_command_is_suggested_that_is_known_to_be_refused(finding, commands):
    assert [step.split()[1] for step in next_steps(finding)] == [*commands, "exception"]


def test_an_import_that_needs_a_workspace_names_one():
    step, _ = next_steps(replace(STRAY, obstacles=Obstacles(home="envs/my app")))
    assert step.endswith(" --workspace 'envs/my app'")
