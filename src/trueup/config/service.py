"""Settings for the service: schedules, events, notices and the canary."""

import re
from datetime import time, timedelta
from enum import StrEnum
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, model_validator

from trueup.config.base import Duration, Many, Section, Text, Word
from trueup.model.drift.finding import Severity

_CRON_FIELD = r"[\w*/,#-]+"
_WINDOW = re.compile(r"(\d\d?):(\d\d)\s*(?:-|\u2013|to)\s*(\d\d?):(\d\d)")


def _cron(written: str) -> str:
    from croniter import croniter

    line = " ".join(written.split())
    if re.fullmatch(rf"@\w+|({_CRON_FIELD} ){{4}}{_CRON_FIELD}", line):
        try:
            croniter(line).get_next()
        except (ValueError, KeyError):
            pass
        else:
            return line
    raise ValueError(f'{written!r} is not a cron line that ever fires; write it like "0 2 * * 1-5"')


def _zone(written: str) -> str:
    try:
        return ZoneInfo(written.strip()).key
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{written!r} is not a time zone; write it like Europe/Paris") from None


def window_times(written: str) -> tuple[time, time]:
    found = _WINDOW.fullmatch(written.strip())
    ends = [(int(found[n]), int(found[n + 1])) for n in (1, 3)] if found else []
    if ends and all(end <= (24, 0) and end[1] < 60 for end in ends):
        opens, closes = (time(hour % 24, minute) for hour, minute in ends)
        if opens != closes:
            return opens, closes
    raise ValueError(f"{written!r} is not a part of the day; write it like 22:00-06:00")


def _window(written: str) -> str:
    window_times(written)
    return written


def _role_arn(written: str) -> str:
    if not re.fullmatch(r"arn:aws[\w-]*:iam::(\d{12}|\{account_id\}):role/[\w+=,.@/-]+", written):
        raise ValueError(f"{written!r} is not a role's ARN; its account may be {{account_id}}")
    return written


Cron = Annotated[str, AfterValidator(_cron)]
Zone = Annotated[str, AfterValidator(_zone)]
RoleArn = Annotated[str, AfterValidator(_role_arn)]


class Schedule(Section):
    targets: Many[Text] = ("*",)
    """Workspaces, or `account:ID` for an account's inventory and stacks. `*` is a wildcard."""
    cron: Cron
    """When they are scanned, such as `0 2 * * 1-5`."""
    timezone: Zone | None = None
    """By default, `service.timezone`."""
    window: Annotated[str, AfterValidator(_window)] | None = None
    """Such as 22:00-06:00. Scheduled scans start only then; events do not wait for it."""
    spread: Duration = Field(default=timedelta(minutes=5), le=timedelta(days=1))
    """Each target starts at a fixed point of its own within this long of the cron time."""


class EventSettings(Section):
    queue: str | None = None
    """The URL, ARN or name of an SQS queue that EventBridge fills."""
    poll: bool = True
    """Whether to read CloudTrail's history where there is no queue."""
    poll_every: Duration = Field(default=timedelta(minutes=2), ge=timedelta(seconds=1))
    """How often that history is read."""
    debounce: Duration = Field(default=timedelta(seconds=10), le=timedelta(hours=1))
    """How long events wait, to go together, if they come during an earlier event's scan."""


class ChannelType(StrEnum):
    SLACK = "slack"
    TEAMS = "teams"
    EMAIL = "email"
    PAGERDUTY = "pagerduty"
    WEBHOOK = "webhook"
    TICKETS = "tickets"


class Receives(StrEnum):
    UNROUTED = "unrouted"  # findings that neither a rule nor an owner sends anywhere
    ALL = "all"
    OVERDUE = "overdue"
    ALARMS = "alarms"


class Channel(Section):
    type: Word[ChannelType]
    """What is at the other end."""
    url: str | None = Field(default=None, repr=False)
    """`${NAME}` takes a value from the environment. For email, an Apprise `mailtos://` URL."""
    secret: Text | None = Field(default=None, repr=False)
    """PagerDuty's routing key, or the key that signs a webhook, as `${NAME}`."""
    owners: Many[Text] = ()
    """It gets the findings of these owners. `*` is a wildcard."""
    receives: Many[Word[Receives]] | None = None
    """What else it gets. By default `unrouted` and `alarms`, if no rule or owner leads to it."""
    severity: Word[Severity] = Severity.LOW
    """The lowest that it is told of."""
    digest: Cron | None = None
    """Collect its notices, and send them as one at these times."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not self.url and self.type not in (ChannelType.PAGERDUTY, ChannelType.TICKETS):
            raise ValueError(f"a channel of type {self.type} needs `url`")
        if not self.secret and self.type in (ChannelType.PAGERDUTY, ChannelType.WEBHOOK):
            raise ValueError(f"a channel of type {self.type} needs `secret`")
        if self.digest and self.type in (ChannelType.PAGERDUTY, ChannelType.TICKETS):
            raise ValueError(f"a channel of type {self.type} cannot take a digest")
        if self.type is ChannelType.TICKETS and Receives.ALARMS in (self.receives or ()):
            raise ValueError("tickets are for findings; send alarms to another channel")
        return self


class CanarySettings(Section):
    resource: str = Field(pattern=r"^arn:aws[\w-]*:\S+$")
    """The ARN of a managed resource whose code gives it the tag `trueup-canary`."""
    channel: Text | None = None
    """Where its notice goes. By default, to the chat, email and webhook channels for alarms."""
    cron: Cron | None = None
    """When the service runs it. By default, only on demand."""
    timeout: Duration = Field(default=timedelta(minutes=30), le=timedelta(days=2))
    """How long the change may take to be found and announced."""


class Operation(Section):
    timezone: Zone = "UTC"
    """For schedules, digests and the canary."""
    scans_per_account: int = Field(default=2, ge=1, le=256)
    """Routine scans under way at once in one account, across all workers."""
    starts_per_minute: int = Field(default=60, ge=1, le=10_000)
    """Routine scans begun in one account within any minute. Event scans get as many again."""
    scan_role: RoleArn | None = None
    """The read-only role whose credentials are all that a scan's engine gets."""
    remedy_role: RoleArn | None = None
    """The same for a remedy's engine."""
    stale_after: Duration | None = Field(default=None, ge=timedelta(seconds=1))
    """When a target with no complete scan is an alarm. By default, after three missed turns."""
    heartbeat_url: str | None = Field(default=None, repr=False)
    """A dead man's switch, fetched each minute while the service is well. Takes `${NAME}`."""
    worker_timeout: Duration = Field(default=timedelta(seconds=30), ge=timedelta(seconds=3))
    """How long a worker may be silent before others take over its work."""
    retention: Duration = Field(default=timedelta(days=90), ge=timedelta(days=1))
    """How long the records of scans, sent notices and canary runs are kept."""


class ServiceSettings(Section):
    service: Operation = Operation()
    """Limits, roles and alarms of `trueup serve`."""
    schedules: Many[Schedule] = ()
    """The first that names a target decides when it is scanned."""
    events: EventSettings = EventSettings()
    """How the service hears of changes."""
    channels: dict[str, Channel] = Field(default_factory=dict)
    """Where notices go, by the name that a rule's `channel` uses."""
    canary: CanarySettings | None = None
    """A harmless change that proves the whole loop."""
