"""The scanner and remediator roles that each account gets, and where its events are sent.

`account_roles` works them out from the estate and trueup.yaml. `role_templates` writes them as
CloudFormation or Terraform.
"""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from trueup.aws.client import default_region
from trueup.config.governance import role_arn
from trueup.config.schema import Config
from trueup.guardrails.documents import Document, Statement, packed, policy
from trueup.guardrails.estate import ManagedEstate
from trueup.guardrails.iam import SIZE_LIMIT, remediator_statements, role_notes, scanner_statements
from trueup.guardrails.roles import roles_of
from trueup.model.errors import TrueupError
from trueup.model.estate.partitions import Partition, partition_of

ACCOUNT_ID = "{account_id}"  # in a role's name, as trueup.yaml writes it
POLICY_PATH = "/trueup/"
FORWARDER = "trueup-events"  # the name of the role, the rules and the bus
EVENT_PATTERN = {
    "detail-type": [
        "AWS API Call via CloudTrail",
        "Config Configuration Item Change",
        "Config Rules Compliance Change",
        "Tag Change on Resource",
    ]
}
_PRINCIPAL = re.compile(r"arn:aws[a-z-]*:iam::(\d{12}):(root|(role|user)/[\w+=,.@/-]+)", re.ASCII)
_EXTERNAL_ID = re.compile(r"[\w+=,.@:/-]{2,1224}", re.ASCII)
_QUEUE = re.compile(r"(?:.*?\b([a-z]{2,4}(?:-[a-z]+)+-\d+)\b)?(?:.*[:/](\d{12})[:/])?([\w-]+)/?")
_MOST_POLICIES = 10  # on one role, unless the account's quota is raised
_POLICY_WRITES = (
    "CreatePolicyVersion",
    "DeletePolicy",
    "DeletePolicyVersion",
    "SetDefaultPolicyVersion",
)


@dataclass(frozen=True, slots=True)
class Role:
    path: str
    name: str
    trust: dict[str, object]
    policies: list[Document]


@dataclass(frozen=True, slots=True)
class EventQueue:
    account: str  # empty where trueup.yaml names no queue
    region: str
    name: str


@dataclass(frozen=True, slots=True)
class AccountRoles:
    scanner: Role
    remediator: Role  # it has the scanner's policies too
    queue: EventQueue
    settings: list[str]  # the lines that trueup.yaml lacks
    notes: list[str]


def account_roles(
    estate: ManagedEstate, config: Config, trust: Sequence[str], write_trust: Sequence[str]
) -> AccountRoles:
    trust, write_trust = _principals(trust), _principals(write_trust or trust)
    partition = partition_of(trust[0])
    ways = list(filter(None, (config.organization, *config.accounts)))
    service = config.service
    scanner = _first(service.scan_role, *(way.role for way in ways)) or "trueup-scanner"
    remediator = _first(service.remedy_role, *(w.write_role for w in ways)) or "trueup-remediator"
    scanner, remediator = (name.rpartition(":role/")[2] for name in (scanner, remediator))
    if scanner == remediator:
        raise TrueupError("trueup.yaml names one role for scans and for fixes; give each its own")
    configured_id = _first(*(way.external_id for way in ways))
    external_id = configured_id or _external_id(trust)
    if not _EXTERNAL_ID.fullmatch(external_id):
        raise TrueupError("AWS allows only letters, digits and +=,.@:/-_ in `external_id`")

    def role(name: str, principals: list[str], kind: str, statements: Iterable[Statement]) -> Role:
        path, _, last = f"/{name}".rpartition("/")
        documents = packed(f"trueup-{kind}", statements, SIZE_LIMIT, partition)
        return Role(f"{path}/", last, _trust_policy(principals, external_id), documents)

    reader = role(scanner, trust, "scanner", scanner_statements(estate, config))
    writes = _remediator_statements(estate, config, (scanner, remediator, FORWARDER))
    writer = role(remediator, write_trust, "remediator", writes)
    notes = role_notes(estate)
    if len(reader.policies) + len(writer.policies) > _MOST_POLICIES:
        notes.insert(0, "First raise IAM's quota of managed policies for a role, to 20.")
    if set(trust) <= set(write_trust):
        notes.append("Scans can assume the remediator too. To prevent that, give --write-trust.")
    is_configured = configured_id and any(way.role and way.write_role for way in ways)
    settings = [] if is_configured else _settings(scanner, remediator, external_id)
    if not (service.scan_role and service.remedy_role):
        settings += _service_settings(
            f"arn:{partition.name}:iam::{{account_id}}", scanner, remediator
        )
    return AccountRoles(reader, writer, _queue(config, trust[0], partition), settings, notes)


def _principals(written: Sequence[str]) -> list[str]:
    for arn in written:
        if not _PRINCIPAL.fullmatch(arn.strip()):
            raise TrueupError(
                f"{arn!r} is not the ARN of one role or user. Write it like "
                "arn:aws:iam::111122223333:role/trueup, with no wildcard and no session"
            )
    return sorted({arn.strip() for arn in written})


def _first(*values: str | None) -> str | None:
    return next(filter(None, values), None)


def _external_id(trust: Sequence[str]) -> str:
    """It is no secret. It is the same on each run, so that a new template changes no trust."""
    account = trust[0].split(":")[4]
    return f"trueup-{hashlib.sha256(account.encode()).hexdigest()[:24]}"


def _trust_policy(principals: list[str], external_id: str) -> dict[str, object]:
    statement = {
        "Effect": "Allow",
        "Principal": {"AWS": principals},
        # EKS Pod Identity's sessions carry tags, which follow them into the next role.
        "Action": ["sts:AssumeRole", "sts:TagSession"],
        "Condition": {"StringEquals": {"sts:ExternalId": external_id}},
    }
    return policy([statement])


def _remediator_statements(
    estate: ManagedEstate, config: Config, own_roles: Sequence[str]
) -> list[Statement]:
    """It may not change these roles or their policies, and so cannot give itself more."""
    exempt = roles_of(config)
    own = (role_arn(name.replace(ACCOUNT_ID, "*")) for name in own_roles)
    exempt = replace(exempt, remediator=tuple({*exempt.remediator, *own}))
    never = {
        "Sid": "NeverItsOwnPolicies",
        "Effect": "Deny",
        "Action": [f"iam:{name}" for name in _POLICY_WRITES],
        "Resource": [f"arn:aws:iam::*:policy{POLICY_PATH}*"],
    }
    return [*remediator_statements(estate, exempt, config), never]


def _queue(config: Config, trusted: str, partition: Partition) -> EventQueue:
    """A queue that is given by its name alone is in the account that trueup runs in."""
    region = default_region() or partition.global_region
    if not config.events.queue:
        return EventQueue("", region, FORWARDER)
    found = _QUEUE.fullmatch(config.events.queue)
    if found is None:
        raise TrueupError("`events.queue` is not the URL, ARN or name of a standard SQS queue")
    if found[2] is None:
        return EventQueue(trusted.split(":")[4], region, config.events.queue)
    return EventQueue(found[2], found[1] or region, found[3])


def _service_settings(account: str, scanner: str, remediator: str) -> list[str]:
    return [
        "So that the service's plans use these roles too, add this to trueup.yaml:",
        "  service:",
        f'    scan_role: "{account}:role/{scanner}"',
        f'    remedy_role: "{account}:role/{remediator}"',
    ]


def _settings(scanner: str, remediator: str, external_id: str) -> list[str]:
    return [
        "Put this in trueup.yaml, under `organization` or under each of `accounts`:",
        f'  role: "{scanner}"',
        f'  write_role: "{remediator}"',
        f'  external_id: "{external_id}"',
    ]
