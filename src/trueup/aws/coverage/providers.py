"""The coverage page's section on each provider: what is found, what is graded, and the proof."""

from trueup.model.drift.assessment import Stake
from trueup.model.text import counted
from trueup.providers import PROVIDERS
from trueup.providers.traits import ProviderTraits

_INTRODUCTION = """\
[Providers](providers.md) says what the tables do. A row of settings covers many attributes and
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


def providers_section() -> str:
    rows = (*map(_row, PROVIDERS.values()), _ANY_OTHER)
    return _INTRODUCTION + "".join(f"| {' | '.join(cells)} |\n" for cells in rows)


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
