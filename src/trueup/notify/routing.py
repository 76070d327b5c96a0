"""Which channels hear of what.

`channels_for` picks the channels for a finding from config. `check_channels` rejects config whose
notices could not be delivered.
"""

from fnmatch import fnmatchcase

from trueup.config.schema import Config
from trueup.config.service import ChannelType, Receives
from trueup.integrations.tickets import tracker_for
from trueup.model.drift.finding import Finding
from trueup.model.errors import TrueupError
from trueup.model.paths import split_path
from trueup.model.text import join_truncated
from trueup.notify import channels
from trueup.store.drift.search import owner_key

CANARY_TAG = "trueup-canary"
_DISTURBING = (ChannelType.PAGERDUTY, ChannelType.TICKETS)


def check_channels(config: Config) -> None:
    """Raise on anything that would make a notice go nowhere."""
    canary = config.canary.channel if config.canary else None
    named = [rule.channel for rule in config.rules] if config.channels else []
    if unknown := set(filter(None, (*named, canary))) - config.channels.keys():
        raise TrueupError(
            f"`channels` has no {join_truncated(sorted(unknown))}, though trueup.yaml uses it"
        )
    for name, channel in config.channels.items():
        try:
            channels.check(channel)
            if channel.type is ChannelType.TICKETS:
                tracker_for(config.tickets)
        except TrueupError as error:
            raise TrueupError(f"channel {name}: {error}") from None


def channels_for(config: Config, finding: Finding, overdue: bool = False) -> set[str]:
    if is_canary(config, finding):
        return canary_channels(config)
    routed = channels_of_owner(config, finding.owner) if finding.owner else set()
    if finding.channel is not None and finding.channel in config.channels:
        routed.add(finding.channel)
    routed = routed or receiving(config, Receives.UNROUTED)
    routed |= receiving(config, Receives.ALL)
    if overdue:
        routed |= receiving(config, Receives.OVERDUE)
    return {name for name in routed if finding.severity.rank >= config.channels[name].severity.rank}


def channels_of_owner(config: Config, owner: str) -> set[str]:
    return {
        name
        for name, channel in config.channels.items()
        if any(_is_owner(owner, pattern) for pattern in channel.owners)
    }


def _is_owner(owner: str, pattern: str) -> bool:
    """A tag says `payments` where CODEOWNERS says `@acme/payments`, and either may be in config.

    Where both name an organisation, it must be the same one. `@acme/*` takes no bare name, since
    nothing says that such a team is in that organisation.
    """
    if fnmatchcase(owner.casefold(), pattern.casefold()):
        return True
    if owner.startswith("@") and pattern.startswith("@") and "/" in owner and "/" in pattern:
        return False
    team = owner_key(pattern)
    return bool(team.strip("*")) and fnmatchcase(owner_key(owner), team)


def receiving(config: Config, what: Receives) -> set[str]:
    named = {rule.channel for rule in config.rules} | {config.canary and config.canary.channel}
    only = len(config.channels) == 1
    found = set()
    for name, channel in config.channels.items():
        is_general = only or (name not in named and not channel.owners)
        usual = []
        if is_general:
            usual.append(Receives.UNROUTED)
            if channel.type is not ChannelType.TICKETS:
                usual.append(Receives.ALARMS)
        if what in (usual if channel.receives is None else channel.receives):
            found.add(name)
    return found


def canary_channels(config: Config) -> set[str]:
    if config.canary and config.canary.channel:
        return {config.canary.channel}
    alarmed = receiving(config, Receives.ALARMS)
    return {name for name in alarmed if config.channels[name].type not in _DISTURBING}


def is_canary(config: Config, finding: Finding) -> bool:
    """Whether the finding is only about the canary's tag. Other drift there is real drift."""
    if not (config.canary and finding.arn == config.canary.resource and finding.changes):
        return False
    return all(split_path(change.path)[1:] == (CANARY_TAG,) for change in finding.changes)
