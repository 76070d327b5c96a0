"""`roles_of` works out which roles the guardrails exempt, such as the pipeline's."""

from collections.abc import Iterable
from dataclasses import dataclass

from trueup.config.governance import role_arn
from trueup.config.schema import Config
from trueup.model.errors import TrueupError

Arns = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Roles:
    pipeline: Arns
    break_glass: Arns
    remediator: Arns
    tag_worker: Arns
    guesses: tuple[str, ...]  # a note for each role that nobody named

    @property
    def owners(self) -> Arns:
        return (*self.pipeline, *self.break_glass)

    @property
    def writers(self) -> Arns:
        return (*self.owners, *self.remediator)

    @property
    def everyone(self) -> Arns:
        return (*self.writers, *self.tag_worker)


def roles_of(config: Config, pipeline: Arns = (), break_glass: Arns = ()) -> Roles:
    """Work out which roles the guardrails exempt.

    The command line comes first, then `guardrails`, then the rest of the config.
    """
    settings = config.guardrails
    actors = config.attribution
    named = {
        "pipeline": _arns(pipeline or settings.pipeline_roles or actors.pipeline),
        "break-glass": _arns(break_glass or settings.break_glass_roles or actors.break_glass),
    }
    return Roles(
        named["pipeline"] or _arns(["pipeline"]),
        named["break-glass"] or _arns(["break-glass"]),
        _arns(settings.remediator_roles or write_roles(config) or ["trueup-remediator"]),
        settings.tag_worker_roles,
        tuple(
            f"No {kind} role was named, so role/{kind} stands in for it. Give --{kind}-role "
            "before you attach this."
            for kind, arns in named.items()
            if not arns
        ),
    )


def write_roles(config: Config) -> list[str]:
    """List the roles that trueup assumes to write, and hands to a remedy's engine."""
    ways = filter(None, (*config.accounts, config.organization))
    return list(filter(None, (config.service.remedy_role, *(way.write_role for way in ways))))


def _arns(written: Iterable[str]) -> Arns:
    try:
        return tuple(dict.fromkeys(map(role_arn, written)))
    except ValueError as error:
        raise TrueupError(str(error)) from None
