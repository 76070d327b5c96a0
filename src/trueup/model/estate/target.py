"""A target: one thing that a scan covers. Its name is stored and shown, so names are a contract.

Build a name with one of `Target`'s constructors, such as `Target.stack`, and read one with
`Target.parse`.
"""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

EVERY_STACK = "*"  # stands for a Pulumi project's stacks when they cannot be listed
_GLOBAL = "global"


class TargetKind(StrEnum):
    """Apart from a workspace, each value is what its targets' names start with."""

    WORKSPACE = "workspace"
    ACCOUNT = "account"
    INVENTORY = "inventory"
    STACK_LIST = "stacks"
    STACK = "stack"
    PULUMI = "pulumi"
    STATE_FILE = "state"
    CLOUDTRAIL = "cloudtrail"
    CONFIG_RULES = "aws-config"


class Place(NamedTuple):
    account: str
    region: str | None  # None for what is global


_ACCOUNT = r"(?P<account>\d{12})"
_PLACE = rf"{_ACCOUNT}/(?P<region>[^/]+)"
# What follows the colon. It must fit in full, since a workspace's folder may have a kind's name.
_FORMS = {
    TargetKind.ACCOUNT: rf"{_ACCOUNT}|organization|default",
    TargetKind.INVENTORY: _PLACE,
    TargetKind.STACK_LIST: _PLACE,
    TargetKind.STACK: rf"{_PLACE}/(?P<label>.+)",
    TargetKind.PULUMI: r"(?P<folder>.+):(?P<label>[^:]+)",
    TargetKind.STATE_FILE: r".*[/.*].*",
    TargetKind.CLOUDTRAIL: _ACCOUNT,
    TargetKind.CONFIG_RULES: _ACCOUNT,
}
_ABOUT_AN_ACCOUNT = frozenset(
    {
        TargetKind.ACCOUNT,
        TargetKind.INVENTORY,
        TargetKind.STACK_LIST,
        TargetKind.CLOUDTRAIL,
        TargetKind.CONFIG_RULES,
    }
)


@dataclass(frozen=True, slots=True)
class Target:
    """Make one with a constructor below, or with `parse`: no other code takes a name apart."""

    kind: TargetKind
    name: str
    account: str = ""
    region: str | None = None
    folder: str = ""  # of a workspace or a Pulumi project
    label: str = ""  # a stack's name, or what tells the workspaces of one folder apart

    @property
    def place(self) -> Place:
        return Place(self.account, self.region)

    @property
    def is_workspace(self) -> bool:
        return self.kind is TargetKind.WORKSPACE

    @property
    def has_code(self) -> bool:
        return self.kind in (TargetKind.WORKSPACE, TargetKind.STACK, TargetKind.PULUMI)

    @property
    def is_about_an_account(self) -> bool:
        return self.kind in _ABOUT_AN_ACCOUNT

    @staticmethod
    @lru_cache(maxsize=65536)
    def parse(name: str) -> "Target":
        """Any name that is no other kind's is a workspace's, or a saved plan's."""
        prefix, _, rest = name.partition(":")
        for kind, form in _FORMS.items():
            found = re.fullmatch(form, rest, re.DOTALL) if prefix == kind else None
            if found:
                parts = {key: value for key, value in found.groupdict().items() if value}
                region = parts.pop("region", _GLOBAL)
                return Target(kind, name, region=None if region == _GLOBAL else region, **parts)
        return Target(TargetKind.WORKSPACE, name, folder=prefix.removeprefix("./"), label=rest)

    @staticmethod
    def workspace(folder: str, label: str = "") -> "Target":
        """`./` goes in front only where the plain name would be another kind's."""
        name = f"{folder}:{label}" if label else folder
        if not Target.parse(name).is_workspace:
            name = f"./{name}"
        return Target(TargetKind.WORKSPACE, name, folder=folder, label=label)

    @staticmethod
    def typed_workspace(typed: str) -> "Target":
        """A workspace as a person types it or a shell completes it, such as `./network/`."""
        folder, _, label = typed.removeprefix("./").partition(":")
        return Target.workspace(folder.rstrip("/") or ".", label)

    @staticmethod
    def of_account(account: str) -> "Target":
        """`account` is its id or, where that could not be learnt, the way to it that failed."""
        return Target(TargetKind.ACCOUNT, f"account:{account}", account)

    @staticmethod
    def inventory(account: str, region: str | None) -> "Target":
        name = f"inventory:{account}/{region or _GLOBAL}"
        return Target(TargetKind.INVENTORY, name, account, region)

    @staticmethod
    def stack_list(account: str, region: str | None) -> "Target":
        name = f"stacks:{account}/{region or _GLOBAL}"
        return Target(TargetKind.STACK_LIST, name, account, region)

    @staticmethod
    def stack(account: str, region: str, stack: str) -> "Target":
        name = f"stack:{account}/{region}/{stack}"
        return Target(TargetKind.STACK, name, account, region, label=stack)

    @staticmethod
    def pulumi(folder: str, stack: str) -> "Target":
        return Target(TargetKind.PULUMI, f"pulumi:{folder}:{stack}", folder=folder, label=stack)

    @staticmethod
    def state_file(path: str) -> "Target":
        """`./` goes in front only where the plain name would be a workspace's."""
        if Target.parse(f"state:{path}").is_workspace:
            path = f"./{path}"
        return Target(TargetKind.STATE_FILE, f"state:{path}")

    @staticmethod
    def cloudtrail(account: str) -> "Target":
        return Target(TargetKind.CLOUDTRAIL, f"cloudtrail:{account}", account)

    @staticmethod
    def config_rules(account: str) -> "Target":
        return Target(TargetKind.CONFIG_RULES, f"aws-config:{account}", account)


def kind_of(name: str) -> TargetKind:
    return Target.parse(name).kind
