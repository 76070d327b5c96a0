"""Read the output of `show -json` into a `Plan`.

Each `PlannedResource` has three sides: `declared` in code, `recorded` in state and `live` in the
cloud. These values are not masked. Store only `safe_id` and `safe_arn`, and make changes with
`sides.assessed_change`, which masks them.
"""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from trueup.aws.services import row_for
from trueup.diff.normalise import same
from trueup.diff.user_rules import secret_marks
from trueup.model.estate.cloud_object import CloudObject
from trueup.model.patterns import Attributes
from trueup.model.secrets.known import NONE_KNOWN, KnownSecrets
from trueup.model.secrets.text import mask_id, mask_whole
from trueup.terraform.plan import known_secrets

Values = dict[str, Any]
PROVIDER_INSTANCES = "trueup_provider_instances"  # by address, for providers with `for_each`
_INSTANCE_KEY = re.compile(r'\[(?:\d+|"(?:[^"\\]|\\.)*")\]')
_ACCOUNT = re.compile(r"\d{12}")


@dataclass(slots=True)
class PlannedResource:
    address: str
    type: str
    provider: str = ""
    recorded: Values | None = None
    live: Values | None = None
    declared: Values | None = None
    unknown: Any = None
    actions: tuple[str, ...] = ("no-op",)
    marks: tuple[Any, ...] = ()  # which values are sensitive, on each side
    previous_address: str | None = None
    importing: bool = False
    deposed: str | None = None
    reason: str | None = None
    replace_paths: list[list[Any]] = field(default_factory=list)
    depends_on: list[str] = field(default_factory=list)
    account: str | None = None
    region: str | None = None
    id_secrets: KnownSecrets = NONE_KNOWN  # the secrets to keep out of its id

    @property
    def config_address(self) -> str:
        return config_address(self.address)

    @property
    def values(self) -> Values:
        return self.live or self.recorded or self.declared or {}

    @property
    def id(self) -> str | None:
        found = self.values.get("id")
        return found if isinstance(found, str) and found else None

    @property
    def arn(self) -> str | None:
        found = self.values.get("arn")
        return found if isinstance(found, str) and found.startswith("arn:") else None

    @property
    def safe_id(self) -> str | None:
        """The id as it may be stored. Some providers, such as `random`, use the secret itself."""
        name = self.id
        if name is None:
            return None
        if name in self.id_secrets and not self.arn:
            return mask_whole(name)
        return mask_id(name, self.id_secrets)

    @property
    def safe_arn(self) -> str | None:
        arn = self.arn
        return arn and mask_id(arn, self.id_secrets)

    @property
    def cloud_object(self) -> CloudObject | None:
        arn = self.arn
        name = self.id or arn
        if not name or not (self.live or self.recorded):
            return None
        # Stored findings have the masked name, or the whole one from before it held a secret.
        masked = self.safe_id or self.safe_arn or name
        other = arn or (name if masked != name else None)
        return CloudObject(self.type, masked, self.account, self.region, other)

    @property
    def action(self) -> str:
        return "replace" if len(self.actions) > 1 else self.actions[0]


class Plan:
    def __init__(
        self,
        resources: list[PlannedResource],
        document: Values,
        unread: Sequence[PlannedResource] = (),
    ) -> None:
        self.resources = resources
        self.document = document
        self.unread = unread  # the rest of the state, where only some resources were read

    def narrowed(self, read: Collection[str]) -> "Plan":
        unread = [resource for resource in self.resources if resource.address not in read]
        return Plan([r for r in self.resources if r.address in read], self.document, unread)

    @property
    def is_refresh_only(self) -> bool:
        return "resource_changes" not in self.document

    @cached_property
    def by_address(self) -> dict[str, PlannedResource]:
        return {r.address: r for r in self.resources if not r.deposed}

    @cached_property
    def instances(self) -> dict[str, list[PlannedResource]]:
        """The resources that each block makes."""
        found: dict[str, list[PlannedResource]] = {}
        for resource in self.by_address.values():
            found.setdefault(resource.config_address, []).append(resource)
        return found

    @cached_property
    def _by_type(self) -> dict[str, list[Values]]:
        found: dict[str, list[Values]] = {}
        for resource in (*self.resources, *self.unread):
            if resource.declared:
                found.setdefault(resource.type, []).append(resource.declared)
        return found

    def declared_of_type(self, resource_type: str) -> list[Values]:
        return self._by_type.get(resource_type, [])

    @cached_property
    def blocks(self) -> dict[str, Values]:
        """The plan's `configuration` of each resource block."""
        return dict(_blocks((self.document.get("configuration") or {}).get("root_module"), ""))

    @cached_property
    def secrets(self) -> KnownSecrets:
        """Sensitive values, which a provider may copy to attributes that carry no mark."""
        found = set(known_secrets.in_variables(self.document))
        for resource in (*self.resources, *self.unread):
            sides = (resource.recorded, resource.live, resource.declared)
            found.update(known_secrets.in_resource(sides, resource.marks))
        return KnownSecrets(found)

    @cached_property
    def _default_tags(self) -> dict[str, dict[str, str]]:
        found: dict[str, dict[str, str]] = {}
        for resource in (*self.resources, *self.unread):
            for side in (resource.live, resource.recorded, resource.declared):
                every, own = ((side or {}).get(name) for name in ("tags_all", "tags"))
                if isinstance(every, dict) and isinstance(own, dict | None):
                    given = {key: value for key, value in every.items() if key not in (own or {})}
                    found.setdefault(self.provider_key(resource), {}).update(given)
        return found

    def default_tags(self, resource: PlannedResource) -> dict[str, str]:
        """The `default_tags` of a resource's provider, as that provider's resources show them."""
        return self._default_tags.get(self.provider_key(resource), {})

    def acts_beside(self, resource: PlannedResource) -> bool:
        """Whether it changes any other resource, or reads any data only when it is applied."""
        return any(
            entry["address"] != resource.address and entry["change"]["actions"] != ["no-op"]
            for entry in self.document.get("resource_changes") or ()
        )

    def provider_key(self, resource: PlannedResource) -> str:
        if instance := self.document.get(PROVIDER_INSTANCES, {}).get(resource.address):
            return str(instance)
        block = self.blocks.get(resource.config_address) or {}
        return str(block.get("provider_config_key", ""))


def config_address(address: str) -> str:
    return _INSTANCE_KEY.sub("", address) if "[" in address else address


def read_plan(document: Values, secret: Sequence[Attributes] = (), *, saved: bool = False) -> Plan:
    """`secret` is marked as sensitive. `saved` says that no inventory will be held against it."""
    found: dict[tuple[str, str | None], PlannedResource] = {}

    def resource(entry: Values) -> PlannedResource:
        key = (
            entry.get("address") or _address_of(entry),
            entry.get("deposed") or entry.get("deposed_key"),
        )
        if key not in found:
            provider = entry.get("provider_name") or ""
            found[key] = PlannedResource(key[0], entry.get("type", ""), provider, deposed=key[1])
        return found[key]

    state = ((document.get("prior_state") or {}).get("values") or {}).get("root_module")
    for entry in _managed(_state_entries(state)):
        held = resource(entry)
        held.recorded = held.live = held.declared = entry.get("values")
        held.marks = (entry.get("sensitive_values"),)
        held.depends_on = entry.get("depends_on") or []
    for entry in _managed(document.get("resource_drift")):
        held, change = resource(entry), entry["change"]
        held.live = held.declared = change.get("after")
        held.marks += (change.get("before_sensitive"), change.get("after_sensitive"))
    for entry in _managed(document.get("resource_changes")):
        _add_planned(resource(entry), entry)
    for entry in _managed(document.get("resource_drift")):
        resource(entry).recorded = entry["change"].get("before")
    plan = Plan(list(found.values()), document)
    if plan.is_refresh_only:
        for held in plan.resources:
            _infer_declared(held, plan.blocks.get(held.config_address))
    _place(plan)
    for held in plan.resources:
        held.marks += secret_marks(secret, held.type, (held.recorded, held.live, held.declared))
    for held in plan.resources:
        if saved or not _is_read_by_id(held.type):
            held.id_secrets = plan.secrets
    return plan


def _address_of(entry: Values) -> str:
    """Terraform 1.0 leaves the address out of `resource_drift`."""
    index = entry.get("index")
    key = "" if index is None else f"[{json.dumps(index, ensure_ascii=False)}]"
    module = entry.get("module_address")
    return f"{module + '.' if module else ''}{entry['type']}.{entry['name']}{key}"


def _is_read_by_id(resource_type: str) -> bool:
    """Whether trueup itself asks AWS about it. AWS shows such a name to all who can list it."""
    row = row_for(resource_type)
    return bool(row.listing or row.children or row.cloudformation)


def _infer_declared(held: PlannedResource, block: Values | None) -> None:
    """A refresh-only plan has no declared side. What the code sets is taken to be as recorded."""
    if not (block and held.recorded and held.live):
        return
    written: Values = {"tags": {}, "tags_all": {}} | (block.get("expressions") or {})
    wanted = {
        name: held.recorded.get(name)
        for name, expression in written.items()
        if name in held.live
        and not same(held.recorded.get(name), held.live[name])
        and expression not in ({"constant_value": held.live[name]}, {"constant_value": None})
    }
    if wanted:
        held.declared, held.actions = held.live | wanted, ("update",)


def _add_planned(held: PlannedResource, entry: Values) -> None:
    change = entry["change"]
    held.recorded = held.live = change.get("before")
    held.declared, held.unknown = change.get("after"), change.get("after_unknown")
    held.actions = tuple(change["actions"]) or held.actions
    held.marks += (change.get("before_sensitive"), change.get("after_sensitive"))
    held.importing = "importing" in change
    held.reason = entry.get("action_reason")
    held.replace_paths = change.get("replace_paths") or []
    if entry.get("previous_address", held.address) != held.address:
        held.previous_address = entry["previous_address"]


def _managed(entries: Any) -> Iterator[Values]:
    return (entry for entry in entries or () if entry.get("mode") not in ("data", "ephemeral"))


def _state_entries(module: Values | None) -> Iterator[Values]:
    if module:
        for entry in module.get("resources") or ():
            yield entry if _has_whole_address(entry, module) else _with_address(entry, module)
        for inner in module.get("child_modules") or ():
            yield from _state_entries(inner)


def _has_whole_address(entry: Values, module: Values) -> bool:
    """Before Terraform 0.13, an address in the state had neither its module nor its index."""
    address = entry["address"]
    has_index = entry.get("index") is None or address.endswith("]")
    return bool(has_index and address.startswith(module.get("address", "")))


def _with_address(entry: Values, module: Values) -> Values:
    return entry | {"address": _address_of(entry | {"module_address": module.get("address")})}


def _blocks(module: Values | None, prefix: str) -> Iterator[tuple[str, Values]]:
    for block in (module or {}).get("resources") or ():
        yield prefix + block["address"], block
    for name, call in ((module or {}).get("module_calls") or {}).items():
        yield from _blocks(call.get("module"), f"{prefix}module.{name}.")


def _place(plan: Plan) -> None:
    """A resource that does not name its account is in that of its provider's other resources."""
    accounts: dict[str, Counter[str]] = {}
    aws = [resource for resource in plan.resources if resource.type.startswith("aws_")]
    for resource in aws:
        _, _, _, region, account, *_ = (resource.arn or "").split(":") + [""] * 5
        account = account or str(resource.values.get("owner_id"))
        resource.region = resource.values.get("region") or region or None
        if _ACCOUNT.fullmatch(account):
            resource.account = account
            accounts.setdefault(plan.provider_key(resource), Counter())[account] += 1
    usual = {key: counts.most_common(1)[0][0] for key, counts in accounts.items()}
    for resource in aws:
        resource.account = resource.account or usual.get(plan.provider_key(resource))
