"""Time as trueup stores and shows it: UTC throughout.

Use `now` in place of `datetime.now`, so that every time has its zone.
"""

from datetime import UTC, datetime, timedelta

from trueup.model.text import counted


def now() -> datetime:
    return datetime.now(UTC)


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def format_duration(span: timedelta) -> str:
    """The largest whole unit: `9 days`, `1 hour`, `0 min`."""
    seconds = max(0, int(span.total_seconds()))
    for unit, size in (("day", 86400), ("hour", 3600)):
        if seconds >= size:
            return counted(seconds // size, unit)
    return f"{seconds // 60} min"


def format_time_left(span: timedelta) -> str:
    """To the nearest unit, so that what was just set for `3d` has `3 days` left, and not 2."""
    minutes = round(span / timedelta(minutes=1))
    if minutes < 120:
        return f"{minutes} min"
    hours = round(minutes / 60)
    return counted(hours, "hour") if hours < 48 else counted(round(hours / 24), "day")
