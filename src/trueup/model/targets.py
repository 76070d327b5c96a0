"""The names, in coverage, of the targets that are not Terraform workspaces."""

from typing import NamedTuple

ACCOUNT = "account:"
INVENTORY = "inventory:"
STACK_LIST = "stacks:"
STACK = "stack:"
PULUMI = "pulumi:"
STATE = "state:"
TRAIL = "cloudtrail:"
CONFIG_RULES = "aws-config:"
ORGANIZATION = f"{ACCOUNT}organization"
_GLOBAL = "global"


class Stack(NamedTuple):
    account: str
    region: str
    name: str

    @property
    def target(self) -> str:
        return STACK + "/".join(self)


def is_estate(target: str) -> bool:
    return target.startswith(
        (ACCOUNT, INVENTORY, STACK_LIST, STACK, PULUMI, STATE, TRAIL, CONFIG_RULES)
    )


def place_target(prefix: str, account: str, region: str | None) -> str:
    return f"{prefix}{account}/{region or _GLOBAL}"


def place_of(target: str) -> tuple[str, str | None]:
    """The account and region of an inventory, a stack or a list of stacks."""
    account, _, rest = target.partition(":")[2].partition("/")
    region = rest.partition("/")[0]
    return account, None if region in ("", _GLOBAL) else region


def stack_of(target: str) -> Stack:
    return Stack(*target.removeprefix(STACK).split("/", 2))


def pulumi_target(folder: str, stack: str) -> str:
    return f"{PULUMI}{folder}:{stack}"


def pulumi_of(target: str) -> tuple[str, str]:
    """The project's folder, and the stack."""
    folder, _, stack = target.removeprefix(PULUMI).rpartition(":")
    return folder, stack
