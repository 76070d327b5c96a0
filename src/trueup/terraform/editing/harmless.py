"""Masked values that may go into code all the same, such as a function's `LOG_LEVEL`.

A whole map of variables is masked because any of them may be a secret. One is harmless only if
nothing marks it, and both its name and its value look like a setting's.
"""

import re
from typing import Any

from trueup.diff.compare import Difference
from trueup.diff.mask import masked
from trueup.terraform.plan.document import Plan, PlannedResource

_SETTING = re.compile(
    r"(^|_)(level|debug|verbose|env|environment|stage|region|mode|format|timeout|ttl|port|size"
    r"|count|limit|retries|workers|threads|concurrency|interval|seconds|version|tz|locale|lang"
    r"|enabled?|disabled?|feature|flag|max|min)(_|$)",
    re.IGNORECASE,
)
_PLAIN = re.compile(r"v?\d{1,7}(\.\d{1,4}){0,2}[a-z]{0,2}|[A-Za-z]{0,12}|[a-z]{2}(-[a-z]+)+-\d")
_SWITCHES = ("true", "false", "on", "off", "yes", "no")


def is_harmless(plan: Plan, resource: PlannedResource, difference: Difference) -> bool:
    def harmless(name: str, value: Any) -> bool:
        if isinstance(value, dict):
            return all(harmless(key, item) for key, item in value.items())
        if value is None:  # a removal writes nothing
            return True
        alone = Difference((name,), None, None, value, names=(name,))
        is_plain = _SETTING.search(name) and _PLAIN.fullmatch(str(value))
        is_switch = str(value).lower() in _SWITCHES
        return bool(is_plain or is_switch) and not masked(alone, "", (), plan.secrets).masked

    marks = (mark.get(difference.attribute) for mark in resource.marks if isinstance(mark, dict))
    is_marked = any("True" in repr(mark) for mark in marks)
    return not is_marked and harmless(str(difference.steps[-1]), difference.live)
