"""Every type and path in a provider's table is in that provider's real schema."""

import json
import re

import pytest

from tests.support.provider_schemas import resource_schemas
from trueup.diff.noise import read_only_names
from trueup.model.paths import split_path
from trueup.model.patterns import fits_path, fits_type, patterns_in
from trueup.providers import PROVIDERS, READ_ONLY_FOLDER

_DOCUMENTS = ("policy", "policy_data", "container_definitions")


def paths_in(block, above=()):
    """Each path, and whether anything may lie below it: it is a map, a document or dynamic."""
    for name, about in block.get("attributes", {}).items():
        path = (*above, name)
        if "nested_type" in about:
            yield path, False
            yield from paths_in(about["nested_type"], path)
        else:
            yield from paths_in_type(about["type"], path)
    for name, about in block.get("block_types", {}).items():
        yield (*above, name), False
        yield from paths_in(about["block"], (*above, name))


def paths_in_type(kind, path):
    while kind[0] in ("list", "set"):
        kind = kind[1]
    yield path, kind == "dynamic" or kind[0] == "map" or path[-1] in _DOCUMENTS
    if kind[0] == "object":
        for name, inner in kind[1].items():
            yield from paths_in_type(inner, (*path, name))


def exists(pattern, paths):
    top = "^" if pattern.startswith("^") else ""
    steps = split_path(pattern.removeprefix("^"))
    starts = [top + ".".join(steps[:length]) for length in range(1, len(steps))]
    return any(
        fits_path(pattern, path) or (is_open and any(fits_path(s, path) for s in starts))
        for path, is_open in paths
    )


def entries_of(provider):
    """The types and the attributes of each entry, as patterns."""
    listed = (
        provider.cosmetic,
        provider.platform_set,
        provider.change_indicators,
        provider.secrets,
    )
    listed += (provider.not_secrets,)
    for entry in (*provider.cautions, *provider.settings, *(e for kind in listed for e in kind)):
        yield entry.types, entry.attributes
    for setting in provider.settings:
        yield setting.types, " ".join([*setting.unless, *setting.only, setting.open_by])
    for types in (*provider.types, *provider.protections.values()):
        yield types, ""
    for attributes in provider.spellings.values():
        yield "*", attributes
    for change in provider.expected:
        yield " ".join(change.types), " ".join(change.attributes)
    for old, new in provider.twins.items():
        kind, _, name = old.partition(".")
        yield kind, f"^{name} ^{new}"
    for row in provider.write_only:
        yield row.types, f"^{row.attribute} {row.sign}"
    for mirror in provider.mirrors:
        yield mirror.parent, f"^{mirror.attribute} ^{mirror.linked_to}"
        yield mirror.child, f"{mirror.link} {mirror.key}"


@pytest.fixture(scope="module", params=PROVIDERS)
def provider_and_schemas(request):
    return PROVIDERS[request.param], resource_schemas(request.param)


def test_every_type_and_path_exists(provider_and_schemas):
    provider, schemas = provider_and_schemas
    # No pattern is deeper than four steps, and AWS's web ACLs nest to tens of thousands of paths.
    paths = {
        name: {(path if len(path) < 6 else ("", *path[-4:]), is_open) for path, is_open in found}
        for name, found in ((name, paths_in(block)) for name, block in schemas.items())
    }
    missing = []
    for types, attributes in entries_of(provider):
        missing += [t for t in types.split() if not any(fits_type(t, name) for name in schemas)]
        held = set().union(*(paths[name] for name in schemas if fits_type(types, name)))
        for pattern in patterns_in(attributes):
            word = re.search(r"[a-z0-9_]+", pattern.lower())
            likely = [p for p in held if not word or any(word[0] in step for step in p[0])]
            if not (exists(pattern, likely) or types == "kubernetes_manifest"):
                missing.append(f"{types}: {pattern}")
    assert missing == []


def test_the_table_of_read_only_attributes_is_current(provider_and_schemas):
    """`python -m tools.read_only` writes it again."""
    provider, schemas = provider_and_schemas
    shipped = json.loads((READ_ONLY_FOLDER / f"{provider.prefix}.json").read_text())
    assert shipped == {name: " ".join(read_only_names(block)) for name, block in schemas.items()}
