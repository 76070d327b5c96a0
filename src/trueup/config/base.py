"""Building blocks for the sections of trueup.yaml.

A section subclasses `Section`, and types its fields with the aliases here, such as `Duration` and
`AccountId`, so that every key is parsed alike.
"""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from fnmatch import fnmatchcase
from typing import Annotated, Any, TypeVar
from zoneinfo import ZoneInfo

from croniter import croniter
from pydantic import BaseModel, BeforeValidator, ConfigDict, WithJsonSchema, model_validator

from trueup.model.estate.target import Target

T = TypeVar("T")

_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_PART = r"(\d{1,9}(?:\.\d+)?)\s*(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)"
_LONGEST = timedelta(days=36500)


def spelled(word: str) -> str:
    return word.strip().lower().replace("-", "_").replace(" ", "_")


class Section(BaseModel):
    """Rejects unknown keys; takes known ones in any letter case, with `-` or `_`."""

    # Pydantic's own regex engine unrolls counted repeats, and refuses long ones.
    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, regex_engine="python-re"
    )

    @model_validator(mode="before")
    @classmethod
    def _respell_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        if len({spelled(key) for key in data}) < len(data):
            raise ValueError("a key is given twice, in two spellings; keep one")
        return {spelled(key): value for key, value in data.items() if value is not None}


def parse_duration(value: Any) -> timedelta:
    if isinstance(value, timedelta):
        return value
    text = str(value).strip().lower()
    if not re.fullmatch(rf"(?:{_PART}\s*)+", text):
        raise ValueError(f"{value!r} is not a duration; write it like 90s, 45m, 12h, 3d or 2w")
    seconds = sum(float(n) * _UNIT_SECONDS[unit[0]] for n, unit in re.findall(_PART, text))
    if seconds > _LONGEST.total_seconds():
        raise ValueError(f"{value!r} is longer than 100 years")
    return timedelta(seconds=seconds)


def _account_id(value: Any) -> str:
    digits = re.sub(r"[\s-]", "", str(value))
    if not re.fullmatch(r"[0-9]{12}", digits):
        raise ValueError(f"{value!r} is not an AWS account id, which has 12 digits")
    return digits


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _word(value: Any) -> Any:
    return spelled(value).replace("_", "-") if isinstance(value, str) else value


Duration = Annotated[timedelta, BeforeValidator(parse_duration), WithJsonSchema({"type": "string"})]
AccountId = Annotated[
    str, BeforeValidator(_account_id), WithJsonSchema({"type": ["string", "integer"]})
]
# The loader keeps every scalar's text, so an editor may rightly see a number here.
Text = Annotated[str, WithJsonSchema({"type": ["string", "number", "boolean"]})]
# A list, or its single item.
Many = Annotated[tuple[T, ...], BeforeValidator(_listed)]
# An enum value in any letter case.
Word = Annotated[T, BeforeValidator(_word)]


def next_time(cron: str, zone: str | None, after: datetime) -> datetime:
    local: datetime = croniter(cron, after.astimezone(ZoneInfo(zone or "UTC"))).get_next(datetime)
    return local.astimezone(UTC)


def matches_any(patterns: Iterable[str], name: str) -> bool:
    """Whether a pattern fits the target's name or, for a workspace, its folder."""
    target = Target.parse(name)
    spellings = [name.removeprefix("./"), target.folder] if target.is_workspace else [name]
    return any(
        fnmatchcase(spelling, pattern.removeprefix("./").rstrip("/") or ".")
        for pattern in patterns
        for spelling in spellings
    )
