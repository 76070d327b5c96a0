"""trueup config-rules."""

import json
from typing import Literal

from trueup.cli.client import project_at
from trueup.cli.decide.shared import Folder, table
from trueup.model.errors import TrueupError
from trueup.scan.config_rules import NoncompliantResource, breaches


def config_rules(*, format: Literal["table", "json"] = "table", path: Folder = None) -> None:
    """List what fails an AWS Config rule in the scanned accounts, with the code that owns it.

    Parameters
    ----------
    format
        How to print the result.
    """
    with project_at(path) as project:
        found, unread = breaches(project)
    if format == "json":
        document = {"schema": 1, "failures": [_entry(b) for b in found], "unread": unread}
        print(json.dumps(document, indent=2))
    elif found or not unread:
        header = ("rule", "resource", "account", "workspace", "address", "code")
        table(header, map(_row, found), "No resource fails an AWS Config rule.")
    if unread:
        raise TrueupError("\n".join(f"{place}: {why}" for place, why in unread.items()))


def _entry(breach: NoncompliantResource) -> dict[str, str | None]:
    return {
        "rule": breach.failure.rule,
        "resource_type": breach.failure.resource_type,
        "resource_id": breach.failure.resource_id,
        "account": breach.account,
        "region": breach.region,
        "workspace": breach.owner.target if breach.owner else None,
        "address": breach.owner.address if breach.owner else None,
        "location": str(breach.location) if breach.location else None,
    }


def _row(breach: NoncompliantResource) -> list[str]:
    entry = _entry(breach)
    keys = ("rule", "resource_id", "account", "workspace", "address", "location")
    return [entry[key] or "-" for key in keys]
