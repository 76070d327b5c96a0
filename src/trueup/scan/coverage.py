"""The one gate by which whatever a scan did not check gets into its coverage and its exit code."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from trueup.config.schema import Config
from trueup.model.drift.finding import Tool
from trueup.model.drift.proof import Proof
from trueup.model.drift.scan import Coverage, CoverageStatus, Gap
from trueup.model.estate.target import EVERY_STACK, Target, TargetKind
from trueup.project import Project
from trueup.sources.observation import Observation, passed_over
from trueup.sources.source import ScanInputs
from trueup.store.drift import findings
from trueup.store.estate import targets

_NOT_REACHED = (
    "an earlier scan left findings here and this one did not reach it; "
    "`trueup forget` drops it and its findings"
)
_REACH_IT = Gap("not-reached", "Let the scan reach it again, or run `trueup forget` on it.")
_NO_SUCH_TARGET = "nothing has this name; a scan with no --only lists the targets"


def account_for_the_rest(
    scan: ScanInputs,
    observations: Sequence[Observation],
    known_before: Collection[str],
    gone: Collection[str],
) -> list[Observation]:
    """Speak for the targets that no source spoke for, so that silence is never taken for clean.

    `known_before` are the named targets that the store knew when the scan began.
    """
    covered = {observation.coverage.target for observation in observations}
    if scan.options.only is None:
        return _with_findings_left(scan.project, covered)
    rest = []
    for name in sorted(scan.options.only - covered):
        if name in known_before:
            gaps = () if name in gone else (_REACH_IT,)
            rest.append(Coverage(name, CoverageStatus.SKIPPED, "it was not found", gaps))
        elif not _stands_for_others(Target.parse(name)):
            rest.append(Coverage(name, CoverageStatus.FAILED, _NO_SUCH_TARGET))
    return [passed_over(entry) for entry in rest]


def of_the_gone(project: Project, gone: Collection[str]) -> list[Observation]:
    """A target that no longer exists stays, holding nothing, while it has unresolved findings."""
    if not gone:
        return []
    with project.store.read() as connection:
        troubled = {finding.workspace for finding in findings.unresolved(connection, gone)}
        known = targets.known(connection, troubled)
    return [
        Observation(
            Coverage(name, CoverageStatus.CHECKED, "it no longer exists"),
            target.tool,
            proof=Proof(is_whole=True),
        )
        for name, target in sorted(known.items())
    ]


def without_accepted_gaps(entry: Coverage, config: Config) -> Coverage:
    """An accepted gap is still reported as not checked. It only stops failing the scan."""

    def is_accepted(gap: Gap) -> bool:
        name = gap.name_in(entry.target)
        return any(name == given or fnmatchcase(name, given) for given in config.accepted_gaps)

    return replace(entry, gaps=tuple(gap for gap in entry.open_gaps if not is_accepted(gap)))


def _with_findings_left(project: Project, covered: set[str]) -> list[Observation]:
    """Their findings are then reported again, unresolved."""
    with project.store.read() as connection:
        left = {
            name: known
            for name, known in targets.known(connection).items()
            if name not in covered
            and known.root == project.root
            and known.tool is not Tool.PLAN_FILE
        }
        troubled = {finding.workspace for finding in findings.unresolved(connection, left)}
    return [
        Observation(
            Coverage(name, CoverageStatus.SKIPPED, _NOT_REACHED, (_REACH_IT,)), left[name].tool
        )
        for name in sorted(troubled)
    ]


def _stands_for_others(target: Target) -> bool:
    """A list of stacks or a pattern has no entry of its own, and may rightly hold nothing."""
    return target.kind is TargetKind.STACK_LIST or target.name.endswith(EVERY_STACK)
