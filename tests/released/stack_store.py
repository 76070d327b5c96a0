"""The CloudFormation stack and the Pulumi stack that the store in stacks/ is about.

`tools/make_released_decisions.py` had the release at migration 0009 decide their drift.
"""

import json
import os
import sys
from pathlib import Path

from tests.support import pulumi
from trueup.demo.lab import REGION

FOLDER = Path(__file__).with_name("stacks")
CONFIG = f"""\
regions: {REGION}
inventory: {{enabled: false}}
attribution: {{enabled: false}}
config_rules: false
triage: {{due: 36500d, security_due: 36500d, longest_exception: 36500d}}
"""
TEMPLATE = """
Resources:
  Filed:
    Type: AWS::Logs::LogGroup
    Properties: {LogGroupName: filed, RetentionInDays: 30}
  Excepted:
    Type: AWS::SSM::Parameter
    Properties: {Name: excepted, Type: String, Value: made-up-declared}
  Undecided:
    Type: AWS::Logs::LogGroup
    Properties: {LogGroupName: undecided, RetentionInDays: 30}
"""
DECISIONS = ("filed", "excepted")


def make_estate(root):
    """Gives the PATH on which the stand-in for Pulumi's CLI is found."""
    (root / "shop").mkdir(parents=True)
    (root / "shop/Pulumi.yaml").write_text("name: shop\n")
    (root / "trueup.yaml").write_text(CONFIG)
    program = root / "pulumi"
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" -I "{pulumi.__file__}" "$@"\n')
    program.chmod(0o755)
    return f"{root}{os.pathsep}{os.environ['PATH']}"


def build_cloud(ministack):
    stacks = ministack.client("cloudformation")
    stacks.create_stack(StackName="app", TemplateBody=TEMPLATE)
    stacks.get_waiter("stack_create_complete").wait(StackName="app", WaiterConfig={"Delay": 1})


def plant_drift(ministack, root, number=7):
    for name in ("filed", "undecided"):
        ministack.client("logs").put_retention_policy(logGroupName=name, retentionInDays=number)
    ministack.client("ssm").put_parameter(
        Name="excepted", Value=f"made-up-{number}", Overwrite=True
    )
    declared = {name: {"delaySeconds": 0} for name in (*DECISIONS, "undecided")}
    live = {name: {"delaySeconds": number} for name in declared}
    world = {"deployed": declared, "program": declared, "live": live}
    (root / "shop/stack.json").write_text(json.dumps(world))
