"""Undo the differences that come only of how a provider was set up, or of its release.

The provider that reads a state here has none of its code's settings, and may be newer than the one
that wrote it. `as_the_code_would_read` is applied to each AWS resource before it is compared.
"""

import hashlib
from collections.abc import Mapping
from typing import Any

from trueup.diff.normalise import canonical
from trueup.terraform.states.document import Instance, Refreshed


def as_the_code_would_read(
    found: Refreshed, instance: Instance, default_tags: Mapping[str, str]
) -> Refreshed:
    if found.live is None or found.live == found.recorded:
        return found
    live = _without_tags(default_tags, found.recorded, found.live)
    recorded = found.recorded
    if recorded.keys() != instance.attributes.keys():  # another release wrote it
        same = (name for name in live if _is_another_form(recorded.get(name), live[name]))
        recorded = recorded | {name: live[name] for name in same}
    return found._replace(recorded=recorded, live=live)


def _is_another_form(recorded: Any, live: Any) -> bool:
    if isinstance(recorded, str) and isinstance(live, str):
        # Before version 6, the AWS provider recorded `user_data` as its hash.
        text = live.encode(errors="replace")
        return recorded == hashlib.sha1(text, usedforsecurity=False).hexdigest()
    # One release gives a block that holds nothing, where another gives none.
    return [] in (recorded, live) and not canonical(recorded) and not canonical(live)


def _without_tags(defaults: Mapping[str, str], recorded: Any, live: Any) -> Any:
    """A provider that is not told the `default_tags` gives them back as the resource's own."""
    if not defaults or recorded == live:
        return live
    if isinstance(recorded, list) and isinstance(live, list):
        before = recorded + [{}] * len(live)
        return [_without_tags(defaults, *pair) for pair in zip(before, live, strict=False)]
    if not (isinstance(recorded, dict) and isinstance(live, dict)):
        return live
    kept = {}
    for name, value in live.items():
        if name.endswith("tags") and isinstance(value, dict):
            own = recorded.get(name) or {}
            kept[name] = {k: v for k, v in value.items() if k in own or defaults.get(k) != v}
        else:
            kept[name] = _without_tags(defaults, recorded.get(name), value)
    return kept
