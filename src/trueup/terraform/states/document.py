"""Read the text of a state into its resource instances, for a provider to refresh.

`read_document` parses it. `StateDocument.plan` then gives what a provider has read in the form of
a `Plan`, so that the comparison, the masking and the proof are those of any other scan.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from trueup.model.errors import TrueupError
from trueup.model.patterns import Attributes
from trueup.ownership.claims import instance_address
from trueup.terraform.plan.document import (
    PROVIDER_INSTANCES,
    Plan,
    Values,
    read_plan,
)

Names = tuple[str, ...]  # a path to a value, without the indexes of lists
Sensitive = Callable[[str], Sequence[Names]]  # the paths that a type's schema marks
_PROVIDER = re.compile(
    r"^(?:module\.[\w-]+\.)*provider"
    r'(?:\["(?:(?P<host>[a-z0-9][\w.:-]*)/)?(?P<namespace>[\w-]+)/(?P<name>[\w-]+)"\]'
    r"|\.(?P<legacy>[\w-]+))",
    re.ASCII,
)
_LOCAL_TYPES = (
    "terraform_",
    "null_",
    "random_",
    "time_",
    "tls_",
    "local_",
    "archive_",
    "cloudinit_",
)
# No provider is started for these, so there is no schema to say.
_LOCAL_SECRETS = {
    "random_password": ("result", "bcrypt_hash"),
    "random_bytes": ("base64", "hex"),
    "tls_private_key": ("private_key_pem", "private_key_pem_pkcs8", "private_key_openssh"),
    "local_sensitive_file": ("content", "content_base64"),
}
_DEFAULT_HOSTS = (None, "registry.terraform.io", "registry.opentofu.org")


@dataclass(frozen=True, slots=True)
class Instance:
    address: str  # masked
    type: str
    provider: str  # its provider's configuration, as the state names it
    schema_version: int
    attributes: Values = field(repr=False)
    private: str = field(repr=False)  # the provider's own notes, in base64
    sensitive: tuple[Names, ...]
    depends_on: tuple[str, ...]

    @property
    def source(self) -> str:
        """Such as `hashicorp/aws`, with a host only if it is no default one. Empty if unknown."""
        found = _PROVIDER.search(self.provider)
        if found is None:
            return ""
        if found["legacy"] or found["namespace"] == "-":  # before Terraform 0.13
            return f"hashicorp/{found['legacy'] or found['name']}"
        source = f"{found['namespace']}/{found['name']}".lower()
        return source if found["host"] in _DEFAULT_HOSTS else f"{found['host']}/{source}"

    @property
    def is_local(self) -> bool:
        """Whether it exists only in the state, or on the machine that applied it."""
        return self.type.startswith(_LOCAL_TYPES)


class Refreshed(NamedTuple):
    """One instance as its provider has read it."""

    recorded: Values
    live: Values | None  # None if it is gone


@dataclass(frozen=True, slots=True)
class StateDocument:
    lineage: str
    serial: int
    instances: dict[str, Instance]  # the managed ones that are not deposed, by address
    data_sources: list[Instance]
    outputs: Values = field(repr=False)
    stored: Values = field(repr=False)  # all of it, as it was parsed

    def default_tags(self) -> dict[str, dict[str, str]]:
        """By provider configuration, its `default_tags` as its resources show them."""
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for instance in self.instances.values():
            every, own = (instance.attributes.get(name) for name in ("tags_all", "tags"))
            if isinstance(every, dict) and isinstance(own, dict | None):
                found[instance.provider] |= {k: v for k, v in every.items() if k not in (own or {})}
        return found

    def plan(
        self, read: Mapping[str, Refreshed], sensitive: Sensitive, secret: Sequence[Attributes]
    ) -> Plan:
        """A plan of code that agrees with the cloud, and would make again what has gone.

        The instances that are not in `read` are taken to be as recorded.
        """
        entries = [
            _entry(source, "data", source.attributes, sensitive) for source in self.data_sources
        ]
        drift = []
        changes = []
        for address, instance in self.instances.items():
            refreshed = read.get(address)
            entry = _entry(
                instance,
                "managed",
                refreshed.recorded if refreshed else instance.attributes,
                sensitive,
            )
            entries.append(entry)
            if refreshed and refreshed.live != refreshed.recorded:
                marks = _marks(refreshed.live, _secret_paths(instance, sensitive))
                sides = {"before": refreshed.recorded, "after": refreshed.live}
                drift.append(entry | {"change": sides | {"after_sensitive": marks}})
            if refreshed and refreshed.live is None:
                changes.append(
                    entry | {"change": {"actions": ["create"], "after": entry["values"]}}
                )
        values = {"outputs": self.outputs, "root_module": {"resources": entries}}
        document = {
            "prior_state": {"values": values},
            "resource_drift": drift,
            "resource_changes": changes,
            PROVIDER_INSTANCES: {
                address: held.provider for address, held in self.instances.items()
            },
        }
        return read_plan(document, secret)


def read_document(state: dict[str, Any]) -> StateDocument:
    """`state` is from `parse_state`."""
    try:
        outputs = state.get("outputs") or {}
        return StateDocument(
            str(state.get("lineage") or ""),
            int(state.get("serial") or 0),
            {instance.address: instance for instance in _instances(state, "managed")},
            list(_instances(state, "data")),
            {name: output for name, output in outputs.items() if output.get("sensitive")},
            state,
        )
    except (KeyError, TypeError, ValueError, AttributeError):
        raise TrueupError("its resources are not in the form that a state has") from None


def _instances(state: dict[str, Any], mode: str) -> Iterator[Instance]:
    for resource in state.get("resources") or ():
        if resource["mode"] != mode:
            continue
        for entry in resource.get("instances") or ():
            if not entry.get("deposed"):
                yield Instance(
                    instance_address(resource, entry),
                    str(resource["type"]),
                    # With `for_each` on a provider, OpenTofu names it on the instance.
                    str(entry.get("provider") or resource.get("provider") or ""),
                    int(entry.get("schema_version") or 0),
                    dict(entry.get("attributes") or {}),
                    str(entry.get("private") or ""),
                    tuple(map(_names, entry.get("sensitive_attributes") or ())),
                    tuple(map(str, entry.get("dependencies") or ())),
                )


def _names(path: list[dict[str, Any]]) -> Names:
    keys = (
        step["value"] if step["type"] == "get_attr" else step["value"]["value"] for step in path
    )
    return tuple(key for key in keys if isinstance(key, str))


def _entry(instance: Instance, mode: str, values: Values, sensitive: Sensitive) -> Values:
    return {
        "address": instance.address,
        "mode": mode,
        "type": instance.type,
        "provider_name": instance.source,
        "values": values,
        "sensitive_values": _marks(values, _secret_paths(instance, sensitive)),
        "depends_on": list(instance.depends_on),
    }


def _secret_paths(instance: Instance, sensitive: Sensitive) -> list[Names]:
    local = ((name,) for name in _LOCAL_SECRETS.get(instance.type, ()))
    return [*instance.sensitive, *sensitive(instance.type), *local]


def _marks(value: Any, paths: Sequence[Names]) -> Any:
    """A value's sensitive paths, in the form of a plan's `sensitive_values`."""
    if () in paths:
        return True
    if paths and isinstance(value, list):
        return [_marks(item, paths) for item in value]
    if paths and isinstance(value, dict):
        return {
            name: _marks(value.get(name), [path[1:] for path in paths if path[0] == name])
            for name in {path[0] for path in paths}
        }
    return False
