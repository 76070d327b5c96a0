"""Each team's state, the platform team's git repository, and an engine that plans its code."""

import json
import re
import subprocess
import zipfile
from datetime import UTC, datetime
from pathlib import Path

from tests.support.organisation.cloud import (
    ACCOUNTS,
    BUCKET,
    REGIONS,
    REPOSITORY,
    ROLE,
    Slot,
    attached_in,
    policy_text,
)

PLATFORM = "platform"
APP = "app"
_PLACES = [(account, region) for account in ACCOUNTS for region in REGIONS]
_BACKEND = {"bucket": BUCKET, "key": f"{PLATFORM}.tfstate", "region": REGIONS[0]}
_POLICY = "aws_ecr_repository_policy"


def _label(account, region):
    return f"in_{account}_{region.replace('-', '_')}"


def _parents(cloud):
    """Each of the platform team's resources: its type, its provider's label and its values."""
    for account, region in _PLACES:
        arn = f"arn:aws:ecr:{region}:{account}:repository/{REPOSITORY}"
        values = {"id": REPOSITORY, "name": REPOSITORY, "arn": arn, "region": region}
        yield "aws_ecr_repository", _label(account, region), values
    for account in ACCOUNTS:
        values = {"id": ROLE, "name": ROLE, "arn": f"arn:aws:iam::{account}:role/{ROLE}"}
        values["managed_policy_arns"] = attached_in(cloud, account)
        yield "aws_iam_role", _label(account, REGIONS[0]), values


def _child(slot, value):
    label = _label(slot.account, slot.region or REGIONS[0])
    if slot.policy_arn:
        values = {"id": "attachment", "role": ROLE, "policy_arn": slot.policy_arn}
        return "aws_iam_role_policy_attachment", label, values
    values = {"repository": REPOSITORY, "policy": policy_text(value), "region": slot.region}
    return _POLICY, label, values | {"id": REPOSITORY, "registry_id": slot.account}


class Team:
    """A state in the bucket. `holds` has the value that it last applied in each slot."""

    def __init__(self, name, cloud):
        self.name, self._cloud = name, cloud
        self.holds = {}
        self.making = None  # the slot and value of an apply that has not yet written the state
        self.serial = 0
        self.save()

    def begin_apply(self, slot, value):
        lock = {"Operation": "OperationTypeApply", "Created": datetime.now(UTC).isoformat()}
        self._cloud.objects[f"{self.name}.tfstate.tflock"] = json.dumps(lock).encode()
        self._cloud.children[slot] = value
        self.making = (slot, value)

    def end_apply(self):
        self.holds.update([self.making])
        self.making = None
        self.save()
        del self._cloud.objects[f"{self.name}.tfstate.tflock"]

    def forget(self, slot):
        """`state rm`."""
        del self.holds[slot]
        self.save()

    def save(self):
        self.serial += 1
        held = [_child(slot, value) for slot, value in self.holds.items()]
        entries = [("managed", *resource) for resource in held]
        if self.name == PLATFORM:
            entries += [("managed", *parent) for parent in _parents(self._cloud)]
        entries += [
            ("data", "aws_caller_identity", _label(*place), {"account_id": place[0]})
            for place in _PLACES
        ]
        resources = [
            {"mode": mode, "type": kind, "name": label, "provider": f'provider["aws"].{label}'}
            | {"instances": [{"attributes": values}]}
            for mode, kind, label, values in entries
        ]
        state = {"version": 4, "lineage": self.name, "serial": self.serial, "resources": resources}
        self._cloud.objects[f"{self.name}.tfstate"] = json.dumps(state).encode()


class Repository:
    """The platform team's clone. Its code can declare a policy for each repository."""

    def __init__(self, root):
        self.root = root
        self.folder = root / PLATFORM
        self.branch = "main"
        self.code = {"main": {}}  # by branch: the principal that it declares in each slot

    def create(self):
        self.folder.mkdir(parents=True)
        self._git("init", "-q", "-b", "main")
        self._git("init", "-q", "--bare", "-b", "main", "../remote.git")
        self._git("remote", "add", "origin", "../remote.git")
        self._commit()

    def declare(self, slot, principal):
        self.code[self.branch][slot] = principal
        self._commit()

    def switch(self):
        """To a new branch from main, or back to main."""
        self.branch = "feature" if self.branch == "main" else "main"
        self.code["feature"] = dict(self.code["main"])
        self._git("checkout", "-q", *(["-B"] if self.branch == "feature" else []), self.branch)

    def _commit(self):
        settings = "".join(f'    {name} = "{value}"\n' for name, value in _BACKEND.items())
        blocks = [f'terraform {{\n  backend "s3" {{\n{settings}  }}\n}}\n']
        blocks += [f'resource "aws_ecr_repository" "{_label(*p)}" {{}}\n' for p in _PLACES]
        blocks += [f'resource "aws_iam_role" "{_label(a, REGIONS[0])}" {{}}\n' for a in ACCOUNTS]
        blocks += [
            f'resource "{_POLICY}" "{_label(*slot[:2])}" {{\n  policy = "{principal}"\n}}\n'
            for slot, principal in self.code[self.branch].items()
        ]
        (self.folder / "main.tf").write_text("".join(blocks))
        self._git("add", PLATFORM)
        self._git("commit", "-q", "--allow-empty", "-m", "edit")
        if self.branch == "main":
            self._git("push", "-q", "origin", "main")

    def _git(self, *arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments]
        subprocess.run(command, cwd=self.root, check=True)


def run_engine(cloud, platform, arguments, folder):
    """One command line, in a folder that stands in for the user's. Gives its output."""
    state = cloud.objects[f"{PLATFORM}.tfstate"]
    match arguments[0]:
        case "init":
            recorded = {"backend": {"type": "s3", "config": _BACKEND}}
            (folder / ".terraform/terraform.tfstate").write_text(json.dumps(recorded))
        case "plan":
            (out,) = (a.removeprefix("-out=") for a in arguments if a.startswith("-out="))
            with zipfile.ZipFile(Path(out), "w") as saved:
                code = (folder / "main.tf").read_text()
                saved.writestr("document", json.dumps(_plan(cloud, platform, code)))
                saved.writestr("tfstate", state)
        case "show":
            return zipfile.ZipFile(arguments[-1]).read("document")
        case "state":
            return state
        case "workspace":
            return b"* default\n"
        case "providers":
            return b"{}"
    return b""


def _plan(cloud, platform, code):
    declared = dict(re.findall(rf'"{_POLICY}" "(\w+)" \{{\n  policy = "(.*)"', code))
    sides = [(kind, label, values, values) for kind, label, values in _parents(cloud)]
    for slot in (Slot(*place) for place in _PLACES):
        label = _label(*slot[:2])
        live = _child(slot, platform.holds[slot])[2] if slot in platform.holds else None
        after = _child(slot, declared[label])[2] if label in declared else None
        if after and not live:
            after = {name: v for name, v in after.items() if name not in ("id", "registry_id")}
        if live or after:
            sides.append((_POLICY, label, live, after))
    changes, held, blocks = [], [], []
    for kind, label, live, after in sides:
        about = {"address": f"{kind}.{label}", "mode": "managed", "type": kind, "name": label}
        action = "create" if not live else "delete" if not after else "update"
        change = {"actions": ["no-op" if live == after else action], "before": live, "after": after}
        changes.append(about | {"change": change})
        held += [about | {"values": live}] if live else []
        blocks += [about | {"provider_config_key": label, "expressions": {}}] if after else []
    return {
        "format_version": "1.2",
        "prior_state": {"values": {"root_module": {"resources": held}}},
        "resource_changes": changes,
        "configuration": {"root_module": {"resources": blocks}},
    }
