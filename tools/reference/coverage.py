"""Write docs/coverage.md from the type table: `python -m tools.reference.coverage`."""

from collections.abc import Iterable

from tools.reference.left_out import CALLS_LEFT_OUT, SERVICES_LEFT_OUT, TYPES_LEFT_OUT, Reason
from trueup.aws.iam_actions import ACTIONS
from trueup.aws.inventory.made_by import MAKER_NAMES, MAKER_TAGS
from trueup.aws.rows.children import ChildFamily
from trueup.aws.rows.listing import Listing
from trueup.aws.services import AGGREGATED_TYPES, FAMILIES, LISTINGS, TYPES
from trueup.model.drift.assessment import Stake
from trueup.model.text import counted
from trueup.providers import PROVIDERS
from trueup.providers.traits import ProviderTraits

_INTRODUCTION = """# What is covered

Generated from the type table by `make docs`.

Every type of every provider gets `changed`, `deleted`, `hidden` and `unapplied`. Only the types
below get `unmanaged` or `attached`. [Accounts and inventory](accounts.md) explains the settings.
"""
_PROVIDERS_INTRODUCTION = """\
[Policy](policy.md#other-providers) says what the tables do. One row covers many attributes and
types. A test finds every path of every table in the provider's real schema, at the version given.
google-beta shares Google's table; its own types and attributes were not checked.

| Provider | Also found | Graded | Schema, and how it was proven |
| --- | --- | --- | --- |
"""
_PROOF = {
    "aws": "6.46.0. The real provider, against an emulator",
    "azuread": "3.8.0. Saved plans only",
    "azurerm": "4.74.0. Saved plans only",
    "github": "5.45.0. Saved plans only",
    "google": "7.33.0. Saved plans only",
    "helm": "3.1.2. The real provider and Helm, against a real API server; no fix was run",
    "kubernetes": "3.1.0. The real provider, against a real API server, with revert and adopt",
    "vault": "5.9.0. Plans recorded from the real provider and a real server; no fix was run",
}
_ANY_OTHER = (
    "any other",
    "nothing",
    "by names and the shape of the value, as a guess",
    "PostgreSQL's provider, against a real database, with revert and adopt",
)


def _table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = (headings, ("---",) * len(headings), *rows)
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def _code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _listed(name: str, listing: Listing) -> tuple[str, ...]:
    left_out = [*listing.built_in, *(f"{why}, unless exposed" for why in listing.signs)]
    if listing.built_in_with:
        left_out.append("the default VPC's")
    return (
        f"`{name}` (global)" if listing.is_global else f"`{name}`",
        "; ".join(left_out),
        "; ".join(f"{exposure.words} ({exposure.severity})" for exposure in listing.exposures),
        _code(listing.actions),
    )


def _child(parent: str, family: ChildFamily) -> tuple[str, ...]:
    removal = family.unremovable_reason or family.reset or "removes it"
    if not (family.is_ever_restored or family.unremovable_reason):
        removal += ", for good"
    written = f"`{family.resource_type}`" if family.is_ever_declared else "nothing"
    return f"`{parent}`", f"`{family.name}`", family.risk or "what it says", removal, written


def _left_out() -> str:
    rows = (
        (
            reason,
            _code(f"aws_{name}" for name in sorted(TYPES_LEFT_OUT.get(reason, "").split())),
            _code(sorted(CALLS_LEFT_OUT.get(reason, "").split())),
        )
        for reason in Reason
    )
    services = _code(f"aws_{name}_*" for name in SERVICES_LEFT_OUT.split())
    table = _table(("Why (model-labelled)", "Types", "Calls"), rows)
    return f"{table}\nNo children are read on these types: {services}.\n"


def page() -> str:
    listed = (_listed(name, listing) for name, listing in LISTINGS.items())
    wider = (
        (f"`{row.name}`", f"`{row.cloudformation}`", f"`{row.explorer}`")
        for row in AGGREGATED_TYPES.values()
    )
    children = (_child(row.name, family) for row in TYPES.values() for family in row.children)
    additions = (
        (f"`{name}`", one.maker, _code(one.declared_by), _code(one.actions))
        for name, family in FAMILIES.items()
        for one in family.additions
    )
    sections = {
        f"`unmanaged`: {len(LISTINGS)} types, listed directly": _table(
            ("Type", "Left out", "Ranked higher when", "IAM actions"), listed
        ),
        f"`unmanaged`: {len(AGGREGATED_TYPES)} also through an aggregator or a view": _table(
            ("Type", "AWS Config", "Resource Explorer"), wider
        ),
        "Tags that leave a resource out, unless it is exposed and anyone can set them": _table(
            ("Tag", "Made by"), ((f"`{tag}`", maker) for tag, maker in MAKER_TAGS.items())
        ),
        "Names that leave a resource out, unless it is exposed": _table(
            ("Made by", "Types"), ((maker, _code(types)) for maker, types in MAKER_NAMES.items())
        ),
        "`attached`": _table(
            ("Parent", "Children", "What one does", "`revert`", "`adopt` writes"), children
        ),
        "Children that something else adds": _table(
            ("Children", "Added by", "Evidence in code", "Evidence in AWS"), additions
        ),
        "Children that are not read": _left_out(),
        "Other IAM actions": _table(
            ("Setting", "IAM actions"),
            ((f"`{key}`", _code(names)) for key, names in ACTIONS.items()),
        ),
        "Providers": providers_section(),
    }
    return _INTRODUCTION + "".join(f"\n## {title}\n\n{body}" for title, body in sections.items())


def providers_section() -> str:
    rows = (*map(_row, PROVIDERS.values()), _ANY_OTHER)
    return _PROVIDERS_INTRODUCTION + "".join(f"| {' | '.join(cells)} |\n" for cells in rows)


def _row(provider: ProviderTraits) -> tuple[str, ...]:
    at_stake = {setting.stake for setting in provider.settings}
    stakes = ", ".join(stake for stake in Stake if stake in at_stake)
    graded = f"{counted(len(provider.settings), 'row')} of settings: {stakes}"
    return f"`{provider.prefix}`", _also_found(provider), graded, _PROOF[provider.prefix]


def _also_found(provider: ProviderTraits) -> str:
    if provider.prefix == "aws":
        return "`attached` and `unmanaged`, as above"
    children = [f"`{mirror.child}`" for mirror in provider.mirrors if mirror.finds_attached]
    return f"`attached`: {', '.join(children)}" if children else "nothing"


if __name__ == "__main__":
    print(page(), end="")
