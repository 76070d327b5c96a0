"""Name the new blocks as a person would: by the `Name` tag or the resource's own name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from trueup.aws.services import FAMILIES
from trueup.model.remedies.imports import Import
from trueup.terraform.plan.document import Plan, Values

_NAMING = (
    *("name", "function_name", "bucket", "identifier", "cluster_identifier", "alarm_name"),
    *("node_group_name", "fargate_profile_name", "key_name", "domain_name", "email_identity"),
    *("replication_group_id", "cluster_id", "identity_pool_name", "user_name", "cluster_name"),
)
_TELLS_SIBLINGS_APART = ("name", "statement_id", "route_key", "stage_name", "path", "target_id")
_GENERATED_ID = re.compile(r"\b(?:\d{12}/)?([a-z]+(?:-[a-z]+)?-[0-9a-f]{8,})\b")
_LONGEST = 60


def addresses(imports: Sequence[Import], live: Mapping[str, Values], plan: Plan) -> dict[str, str]:
    """An address for each import, by its id. `live` has the values of each."""
    own = {item.id: _own_name(live[item.id]) for item in imports if _is_resource(item)}
    known = names_in(plan)
    known |= {str(item.finding.resource_id): own[item.id] for item in imports if item.id in own}
    names: dict[str, str] = {}
    used: dict[str, set[str]] = defaultdict(set)
    for address in plan.blocks:
        resource_type, _, name = address.partition(".")
        used[resource_type].add(name)
    for item in imports:
        values = live[item.id]
        parent = names.get(item.parent or "") or _managed_parent(item)
        if item.id in own:
            words = own[item.id] or _without_a_name(item, values, parent)
        else:
            words = _part_words(item, values, parent, known)
        names[item.id] = free_name(words, used[item.resource_type].__contains__)
        used[item.resource_type].add(names[item.id])
    return {item.id: f"{item.resource_type}.{names[item.id]}" for item in imports}


def names_in(plan: Plan) -> dict[str, str | None]:
    """By id, the name of each resource's block, or of the module call that makes it."""
    found: dict[str, str | None] = {}
    for resource in plan.resources:
        # From its address, which is already in the code and so cannot bring a secret into it.
        *outer, _, name = resource.config_address.split(".")
        if resource.id and resource.arn:
            found.setdefault(resource.id, outer[1] if outer else name)
    return found


def with_names(label: str, known: Mapping[str, str | None]) -> str:
    """The label, with a name in place of each id that has one."""
    return _GENERATED_ID.sub(lambda found: known.get(found[1]) or found[1], label)


def free_name(words: str, is_taken: Callable[[str], bool]) -> str:
    """An identifier made of the words, with a number if that one is taken."""
    words = words.replace("0.0.0.0/0", "anywhere").replace("::/0", "anywhere v6")
    plain = unicodedata.normalize("NFKD", words).encode("ascii", "ignore").decode()
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|(?<=[A-Z0-9])(?=[A-Z][a-z])", " ", plain)
    stem = re.sub(r"[^a-z0-9]+", "_", spaced.lower()).strip("_")[:_LONGEST].rstrip("_")
    stem = stem if stem[:1].isalpha() else f"imported_{stem}".rstrip("_")
    name = stem
    number = 1
    while is_taken(name):
        number += 1
        name = f"{stem}_{number}"
    return name


def _is_resource(item: Import) -> bool:
    return item.finding.child is None and item.finding.resource_type == item.resource_type


def _own_name(values: Values) -> str | None:
    tags = {key.lower(): value for key, value in (values.get("tags") or {}).items()}
    names = (tags.get("name"), *map(values.get, _NAMING))
    return next((re.sub(r"^/aws/\w+/", "", n) for n in names if n and isinstance(n, str)), None)


def _managed_parent(item: Import) -> str:
    return re.sub(r"\[.*\]$", "", item.finding.address or "").rpartition(".")[2]


def _without_a_name(item: Import, values: Values, parent: str) -> str:
    if parent and not values.get("cidr_block"):
        return parent
    said = values.get("description") or values.get("cidr_block") or values.get("url")
    kind = item.resource_type.rpartition("_")[2]
    if said:
        return said if said[0].isalpha() else f"{kind} {said}"
    return f"{kind} {re.split(r'[:/-]', item.import_id)[-1][-8:]}"


def _part_words(item: Import, values: Values, parent: str, known: Mapping[str, str | None]) -> str:
    child = item.finding.child
    if subnet := known.get(values.get("subnet_id") or ""):
        return subnet if item.resource_type.endswith("_association") else f"{parent} {subnet}"
    if own := next(filter(None, map(values.get, _TELLS_SIBLINGS_APART)), None):
        return own.removeprefix("alias/") if own.startswith("alias/") else f"{parent} {own}"
    if child is None or FAMILIES[child.family].one_per_parent:
        return parent
    if child.family == "route":
        return f"{parent} {child.key.replace('0.0.0.0/0', 'default')}"
    label = re.sub(r"^(policy|listener on|subscription of) |: .*|arn:\S*[:/]", "", child.label)
    label = label.replace("all traffic", "all")
    return f"{parent} {with_names(label, known)}"
