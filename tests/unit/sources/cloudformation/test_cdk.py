"""Where a CDK app makes a resource, and what a stack is part of."""

import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from tests.unit.sources.cloudformation.test_drift import STACK, modified, tags
from trueup.config.schema import Config
from trueup.model.clock import now
from trueup.model.drift.scan import ScanResult
from trueup.report import markdown
from trueup.report.groups import groups_of
from trueup.report.terminal import Terminal
from trueup.sources.cloudformation.cdk import Assemblies
from trueup.sources.cloudformation.drift import stack_finding
from trueup.sources.cloudformation.stacks import root_name, stack_set_of

LIBRARY = "new Queue (/ci/node_modules/aws-cdk-lib/aws-sqs/lib/queue.js:1:9)"
PATH = "Prod/app/Jobs/Resource"


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(content))


def place(root, construct=PATH, stack=STACK):
    found = Assemblies(SimpleNamespace(root=root, config=Config())).place(stack, "Jobs", construct)
    return found[0], found[1] and str(found[1])


def app_in(folder, entries):
    """With a stage, an output folder of its own, and metadata in a file apart."""
    write(folder / "cdk.json", {"output": "built"})
    write(folder / "lib/my shop.ts", "")
    stage = {"type": "cdk:cloud-assembly", "properties": {"directoryName": "assembly-Prod"}}
    write(folder / "built/manifest.json", {"artifacts": {"assembly-Prod": stage}})
    stack = {
        "type": "aws:cloudformation:stack",
        "environment": f"aws://{STACK.account}/{STACK.region}",
        "properties": {"stackName": "app"},
        "additionalMetadataFile": "app.metadata.json",
    }
    write(folder / "built/assembly-Prod/manifest.json", {"artifacts": {"Prodapp12": stack}})
    write(folder / "built/assembly-Prod/app.metadata.json", {f"/{PATH}": entries})


@pytest.mark.parametrize(
    "frame",
    [
        "new Shop (/home/runner/work/infra/lib/my shop.ts:12:5)",
        "at /elsewhere/lib/my shop.ts:12:5",
        "file:///elsewhere/lib/my shop.ts:12:5",
        r"new Shop (C:\src\lib\my shop.ts:12:5)",
    ],
)
def test_the_line_is_the_innermost_frame_in_the_users_code(tmp_path, frame):
    named = {"type": "aws:cdk:logicalId", "data": "Jobs"}
    trace = [LIBRARY, frame, "main (/elsewhere/lib/my shop.ts:90:1)"]
    for entries in (
        [named | {"trace": trace}],
        [named, {"type": "aws:cdk:creationStack", "data": trace}],
    ):
        app_in(tmp_path / "infra", entries)
        assert place(tmp_path) == place(tmp_path, None) == (PATH, "infra/lib/my shop.ts:12")


def test_without_a_line_the_construct_path_is_still_given(tmp_path):
    assert place(tmp_path) == (PATH, None)
    app_in(tmp_path, [{"type": "aws:cdk:logicalId", "data": "Jobs", "trace": [LIBRARY]}])
    assert place(tmp_path, None) == (PATH, None)
    assert place(tmp_path, None, replace(STACK, account="444455556666")) == (None, None)
    (tmp_path / "built/manifest.json").write_text("{")
    assert place(tmp_path) == (PATH, None)


def test_a_stack_is_part_of_its_root_and_its_stack_set():
    instance = "StackSet-base-line-0a1b2c3d-0000-4000-8000-0123456789ab"
    root_id = f"arn:aws:cloudformation:eu-west-1:111122223333:stack/{instance}/1"
    nested = {"StackName": f"{instance}-Inner-X1", "RootId": root_id}
    assert (root_name(nested), stack_set_of(nested)) == (instance, "base-line")
    assert stack_set_of({"StackName": "StackSet-mine"}) is None


def test_the_same_drift_in_a_stack_sets_instances_is_one_block():
    finding, _ = stack_finding(STACK, modified(tags(("a", "1")), tags()), {})
    instances = tuple(
        replace(finding, id=f"id{n}", account=str(n), workspace=f"stack:{n}", stack_set="base")
        for n in range(3)
    )
    shown = Terminal().report(ScanResult(now(), instances, ()))
    assert shown.count("StackSet base in ") == 1
    assert "The same in 2 more instances: 1/eu-west-1 id1, 2/eu-west-1 id2" in shown
    assert "the same in 2 more instances" in markdown.render(ScanResult(now(), instances, ()))
    assert [group.places for group in groups_of(instances)] == ["StackSet base"]
