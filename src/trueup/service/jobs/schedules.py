"""When each target's turn comes. Pure functions."""

import hashlib
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import pairwise
from zoneinfo import ZoneInfo

from trueup.config.base import matches_any, next_time
from trueup.config.schema import Config
from trueup.config.service import Schedule, window_times
from trueup.model.estate.target import TargetKind, kind_of

# A quick scan makes a workspace's turn cheap. The others are read in full each time.
_HOURLY = Schedule(cron="0 * * * *")
_HOURLY_KINDS = (TargetKind.ACCOUNT, TargetKind.PULUMI)
_USUAL = Schedule(cron="*/15 * * * *")
_MISSED_TURNS = 3
_LEAST_STALE = timedelta(hours=1)


def schedules(config: Config) -> list[Schedule]:
    """The configured schedules and then the two defaults, each with its time zone."""
    return [
        schedule.model_copy(update={"timezone": schedule.timezone or config.service.timezone})
        for schedule in (*config.schedules, _HOURLY, _USUAL)
    ]


def schedule_for(every: list[Schedule], target: str) -> Schedule:
    """The schedule that decides for a target. `every` is what `schedules` gives."""
    *configured, hourly, usual = every
    for schedule in configured:
        if matches_any(schedule.targets, target):
            return schedule
    return hourly if kind_of(target) in _HOURLY_KINDS else usual


def start_time(schedule: Schedule, target: str, at: datetime) -> datetime:
    """When a scan that is due `at` starts: in the window, at the target's point of the spread."""
    opens, closes = _window(schedule, at)
    room = min(schedule.spread, closes - opens) if closes else schedule.spread
    share = int.from_bytes(hashlib.sha256(target.encode()).digest()[:4]) / 2**32
    return opens + room * share


def is_open(schedule: Schedule, at: datetime) -> bool:
    return _window(schedule, at)[0] <= at


def stale_after(config: Config, schedule: Schedule) -> timedelta:
    return config.service.stale_after or max(_LEAST_STALE, _MISSED_TURNS * _longest_gap(schedule))


@lru_cache(maxsize=1024)
def _longest_gap(schedule: Schedule) -> timedelta:
    """The longest time between two scans, over eight days, so that a weekend counts."""
    first = datetime(2024, 1, 1, tzinfo=UTC)
    turns = [first]
    while len(turns) < 4 or turns[-1] < first + timedelta(days=8):
        after = turns[-1] + _LEAST_STALE / (_MISSED_TURNS + 1) - timedelta(seconds=1)
        turns.append(_window(schedule, next_time(schedule.cron, schedule.timezone, after))[0])
    return max(later - earlier for earlier, later in pairwise(turns[1:])) + schedule.spread


def _window(schedule: Schedule, at: datetime) -> tuple[datetime, datetime | None]:
    """What is left of the window that is open at `at`, or else the next one."""
    if not schedule.window:
        return at, None
    opens, closes = window_times(schedule.window)
    zone = ZoneInfo(schedule.timezone or "UTC")
    day = at.astimezone(zone).date() - timedelta(days=1)
    while True:
        start = datetime.combine(day, opens, zone).astimezone(UTC)
        end = datetime.combine(day + timedelta(days=closes < opens), closes, zone).astimezone(UTC)
        if end > max(start, at):
            return max(start, at), end
        day += timedelta(days=1)
