"""Classify each difference in a resource that exists as changed, hidden, unapplied or noise.

`resources.compute_findings` makes one `AttributeClassifier` for each resource that differs.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial

from trueup.aws.children.keys import MIRRORED, SHOWN, child_of
from trueup.aws.imports.defaults import UNREAD_BY_IMPORT
from trueup.aws.services import row_for
from trueup.diff.compare import Difference
from trueup.diff.exact import exact_differences
from trueup.diff.noise import (
    Noise,
    is_change_indicator,
    is_clock_or_counter,
    is_set_by_platform,
    volatile,
)
from trueup.diff.normalise import has_unknown, same
from trueup.model.drift.assessment import Assessment
from trueup.model.drift.change_kinds import is_reordering, order_counts
from trueup.model.drift.finding import ON_VALUES, Change, Kind
from trueup.model.estate.workspace import IGNORE_ALL
from trueup.model.paths import Steps, names_in, split_path, value_at
from trueup.model.secrets.former_hashes import has_same_secret
from trueup.model.text import join_truncated
from trueup.providers import alias_of
from trueup.sources.children.parents import Candidate, ChildQuery
from trueup.sources.workspaces.drift import declared_digests, mirrors
from trueup.sources.workspaces.drift.evidence import WorkspaceEvidence
from trueup.sources.workspaces.drift.plan_facts import PlanFacts
from trueup.sources.workspaces.drift.write_only import write_only_values
from trueup.terraform.plan.document import PlannedResource
from trueup.terraform.plan.sides import declared_values, differences, shaped

Outcome = Candidate | tuple[Steps, Noise]

_UNSET = "The code leaves {} unset, so no plan will put it back. The fix is a code change."
_UNSEEN = "The provider plans nothing for this. The next apply that changes it will undo it."
_OVERWRITTEN = (
    "The provider never reads {} back, so this is the only sign that someone has written it. "
    "An apply that changes it puts the code's value back."
)
_ABSORBED = "A refresh has copied this into the state, so a plan shows it as new code."
_NO_HISTORY = (
    "With no earlier scan to go by, this may also be an outside change that a refresh absorbed."
)
_NEVER_SETTLES = (
    "The value is worked out anew on each run, as with timestamp(), so this never settles."
)


class AttributeClassifier:
    def __init__(
        self, evidence: WorkspaceEvidence, resource: PlannedResource, plan_facts: PlanFacts
    ) -> None:
        self._evidence = evidence
        self._resource = resource
        self._facts = plan_facts
        self._declared = declared_values(resource)
        if evidence.is_from_state:
            self._found = self._moved_from_the_state()
        else:
            self._found = differences(resource, self._declared)
        self._signs = {
            names_in(row.sign): row for row in write_only_values(evidence, resource) if row.sign
        }

    def outcomes(self) -> Iterator[Outcome]:
        found = list(self._outcomes())
        # One note names all the fields that are unset.
        changes = (o.change for o in found if isinstance(o, Candidate) and o.note == _UNSET)
        unset = dict.fromkeys(".".join(names_in(change.path)) for change in changes if change)
        for outcome in found:
            if isinstance(outcome, Candidate) and outcome.note == _UNSET:
                yield replace(outcome, note=_UNSET.format(join_truncated(unset)))
            else:
                yield outcome

    def _outcomes(self) -> Iterator[Outcome]:
        resource = self._resource
        hidden = {d.identity: d for d in self._hidden()}
        for difference in hidden.values():
            ignored = self._evidence.ignore_over(resource, difference.names)
            if self._is_default_association(difference):
                yield difference.steps, Noise.ECHO
            elif difference.declared is None and self._is_set_by_platform(difference):
                yield difference.steps, Noise.PLATFORM
            else:
                yield self._candidate(Kind.HIDDEN, difference, None, ignored=ignored)
        for difference in self._found:
            if difference.identity not in hidden:
                yield self._outcome(difference)
        if not self._evidence.is_from_state:  # which has a memory of its own
            yield from self._remembered({d.names for d in (*self._found, *hidden.values())})
        reported = {d.attribute for d in self._found} | {"tags_all"}
        for name, value in (resource.live or {}).items():
            if name not in reported and (resource.recorded or {}).get(name) != value:
                yield (name,), Noise.EQUIVALENT

    def _outcome(self, difference: Difference) -> Outcome:
        resource = self._resource
        planned = difference.planned and not self._is_side_effect(difference)
        if difference.attribute == "tags" and difference.names[-1].startswith("aws:"):
            return difference.steps, Noise.AWS_TAG
        if self._is_default_association(difference):
            return difference.steps, Noise.ECHO
        is_unset = difference.declared is None or not planned
        if is_unset and self._is_set_by_platform(difference):
            return difference.steps, Noise.PLATFORM
        if planned:
            return self._planned(difference)
        if not difference.moved:
            return difference.steps, Noise.COMPUTED
        if volatile(resource.type, difference.names, resource.values):
            return difference.steps, Noise.VOLATILE
        if difference.names in self._signs and difference.recorded not in (None, ""):
            return self._overwritten(difference)
        if self._follows_its_alias(difference):
            return difference.steps, Noise.TWIN
        if mirrors.is_judged_by_child(self._evidence, resource, difference.attribute):
            return difference.steps, Noise.CHILD
        if is_change_indicator(resource.type, difference.names):
            unplanned = replace(difference, declared=None)
            return self._candidate(Kind.CHANGED, unplanned, _UNSEEN, planned=False)
        if self._evidence.is_from_state:
            return self._against_the_state(difference)
        return self._unplanned(replace(difference, declared=None))

    def _moved_from_the_state(self) -> list[Difference]:
        """Cut as they are for code that declares what is recorded, though no plan acts on them."""
        resource = self._resource
        recorded, live = (shaped(resource, side) for side in (resource.recorded, resource.live))
        # With no plan to show that an order counts, the schema and the list's name must.
        exact = [
            difference
            for difference in exact_differences(recorded, recorded, live)
            if difference.attribute not in SHOWN.get(resource.type, {})
            and not self._evidence.is_a_set(resource.type, difference.names)
            if not difference.is_of_order or order_counts(difference.names)
        ]
        found = (*differences(resource, recorded), *exact)
        return [replace(difference, declared=difference.live) for difference in found]

    def _against_the_state(self, difference: Difference) -> Outcome:
        """Classify a difference where the cloud moved, and no plan says what the code wants."""
        evidence = self._evidence
        resource = self._resource
        names = difference.names
        shows_children = names[0] in SHOWN.get(resource.type, {}) or self._is_read_as_child(
            names[0]
        )
        if shows_children and not evidence.sets(resource, names):
            return difference.steps, Noise.CHILD
        if names[0] != "tags" and evidence.read_only(resource.type, names):
            return difference.steps, Noise.READ_ONLY
        if is_clock_or_counter(resource.type, names[-1], difference.recorded, difference.live):
            return difference.steps, Noise.VOLATILE
        if self._facts.is_added_by_upgrade(resource, difference):
            return difference.steps, Noise.UPGRADE
        # A decision knows an element or an order by what is declared, and should outlast this scan.
        is_known_by_it = difference.element or difference.is_exact
        difference = replace(difference, declared=difference.recorded if is_known_by_it else None)
        ignored = evidence.ignore_over(resource, names)
        kind = Kind.HIDDEN if ignored else Kind.CHANGED
        return self._candidate(kind, difference, None, planned=False, ignored=ignored)

    def _overwritten(self, sign: Difference) -> Candidate:
        row = self._signs[sign.names]
        unplanned = replace(sign, declared=None)
        ignore_over = partial(self._evidence.ignore_over, self._resource)
        ignored = ignore_over((row.attribute,)) or ignore_over(sign.names)
        facts = {"planned": False, "ignored": ignored, "assessment": Assessment(row.stake, None)}
        kind = Kind.HIDDEN if ignored else Kind.CHANGED
        found = self._candidate(kind, unplanned, _OVERWRITTEN.format(row.attribute), **facts)
        return replace(found, summary=f"{row.attribute} was overwritten outside the code")

    def _follows_its_alias(self, difference: Difference) -> bool:
        """Whether the same setting moved under its other name, which the code sets."""
        twin = alias_of(self._resource.type, difference.attribute)
        if twin is None:
            return False
        about = (self._resource, (twin,))
        is_set = self._evidence.sets(*about) or self._evidence.ignore_over(*about)
        return any(d.attribute == twin and d.moved and (is_set or d.planned) for d in self._found)

    def _is_set_by_platform(self, difference: Difference) -> bool:
        value = difference.live or difference.recorded
        return is_set_by_platform(self._resource.type, difference.names, value)

    def _is_default_association(self, difference: Difference) -> bool:
        """Whether it is an element of a catch-all list that the code does not ask for."""
        catch_alls = row_for(self._resource.type).catch_alls
        asked_for = difference.declared and difference.planned
        return difference.attribute in catch_alls and not asked_for

    def _is_side_effect(self, difference: Difference) -> bool:
        """Whether it is planned only because the provider forgets what it computes."""
        resource = self._resource
        if any(path[0] == difference.attribute for path in resource.replace_paths if path):
            return False
        if difference.attribute == "tags":
            return False
        forgotten = resource.action == "replace" and difference.declared is None
        sets = self._evidence.sets(resource, difference.names)
        if forgotten:
            is_added_to_the_codes = bool(sets) and difference.moved  # a key in its map or document
            return not (is_added_to_the_codes or (difference.element and sets is not False))
        if has_unknown(difference.declared):
            return sets is False or (sets is None and self._has_other_cause(difference))
        return resource.action == "replace" and sets is False and not difference.moved

    def _has_other_cause(self, difference: Difference) -> bool:
        others = (d for d in self._known_changes if d is not difference)
        return self._resource.action == "replace" or any(others)

    @cached_property
    def _known_changes(self) -> list[Difference]:
        return [d for d in self._found if d.planned and not has_unknown(d.declared)]

    def _planned(self, difference: Difference) -> Outcome:
        resource = self._resource
        if difference.moved:
            return self._candidate(Kind.CHANGED, difference, None)
        if has_unknown(difference.declared):
            waits = self._facts.awaits_new_code(resource)
            return self._candidate(Kind.UNAPPLIED, difference, None if waits else _NEVER_SETTLES)
        entry = self._evidence.baseline.get(resource.address)
        name = difference.attribute
        if self._was_drift(self._evidence.change(resource, difference)):
            return self._candidate(Kind.CHANGED, difference, _ABSORBED)
        is_a_default = self._evidence.sets(resource, difference.names) is False
        is_unread = is_a_default and difference.live is None
        if is_unread and self._facts.is_added_by_upgrade(resource, difference):
            return difference.steps, Noise.UPGRADE
        if difference.is_of_zero:
            return difference.steps, Noise.EQUIVALENT  # a default that an import left out
        value = self._declared.get(name)
        if entry and declared_digests.was_declared(entry, name, value, difference.is_exact):
            return self._candidate(Kind.CHANGED, difference, _ABSORBED)
        if declared_digests.has_history(entry, name):
            return self._candidate(Kind.UNAPPLIED, difference, None)
        return self._candidate(Kind.UNAPPLIED, difference, _NO_HISTORY, may_be_absorbed=True)

    def _was_drift(self, change: Change) -> bool:
        """Whether the cloud is still as an outside change left it, whatever the code now says."""
        return any(
            old.path == change.path and _is_same_drift(old, change)
            for finding in self._evidence.earlier.get(self._resource.address, ())
            if finding.kind in ON_VALUES
            for old in finding.changes
        )

    def _unplanned(self, difference: Difference) -> Outcome:
        """Classify a difference where the cloud moved and the plan accepts it."""
        evidence = self._evidence
        resource = self._resource
        names = difference.names
        if difference.attribute in SHOWN.get(resource.type, {}) or self._is_read_as_child(names[0]):
            return difference.steps, Noise.CHILD
        ignored = evidence.ignore_over(resource, names)
        if difference.attribute == "tags" or self._is_declared(difference):
            if evidence.code is None and difference.attribute == "tags":
                return self._tag_without_code(difference)
            if not (ignored and evidence.probe is None):
                return difference.steps, Noise.MATCHES_CODE
        elif evidence.read_only(resource.type, names):
            return difference.steps, Noise.READ_ONLY
        elif is_clock_or_counter(resource.type, names[-1], difference.recorded, difference.live):
            return difference.steps, Noise.VOLATILE
        elif self._facts.is_added_by_upgrade(resource, difference):
            return difference.steps, Noise.UPGRADE
        if ignored and ignored != IGNORE_ALL:
            return self._candidate(Kind.HIDDEN, difference, None, planned=False, ignored=ignored)
        return self._candidate(Kind.CHANGED, difference, _UNSET, planned=False)

    def _is_read_as_child(self, attribute: str) -> bool:
        """Whether the attribute mirrors children that this scan reads from AWS."""
        is_mirror = attribute in MIRRORED.get(self._resource.type, {})
        return is_mirror and self._evidence.code is not None

    def _tag_without_code(self, difference: Difference) -> Outcome:
        """Classify a tag's difference when the code is not at hand.

        A saved plan holds no `ignore_changes`, but it may hold the tags as they are written.
        """
        block = self._evidence.plan.blocks.get(self._resource.config_address)
        written = (block or {}).get("expressions", {}).get("tags", {"constant_value": {}})
        if block is None or "constant_value" not in written:
            return difference.steps, Noise.MATCHES_CODE
        declared = (written["constant_value"] or {}).get(difference.names[-1])
        if declared == difference.live or (declared is None and difference.recorded is not None):
            return difference.steps, Noise.MATCHES_CODE
        hidden = replace(difference, declared=declared)
        return self._candidate(Kind.HIDDEN, hidden, None, ignored="tags")

    def _is_declared(self, difference: Difference) -> bool:
        evidence = self._evidence
        resource = self._resource
        sets = evidence.sets(resource, difference.names)
        if sets is not None:
            return sets
        if self._lifted is None or difference.attribute not in self._doubts:
            # A plan without its configuration cannot show that the code agrees.
            return evidence.code is not None
        # The probe began from the recorded value. If it stayed there, no code asks for another.
        return all(d.identity != difference.identity or not d.planned for d in self._lifted)

    @property
    def _doubts(self) -> dict[str, object]:
        return dict(self._evidence.doubts.get(self._resource.address, {}))

    @cached_property
    def _probed(self) -> PlannedResource | None:
        probe = self._evidence.probe
        return probe.by_address.get(self._resource.address) if probe else None

    @cached_property
    def _lifted(self) -> list[Difference] | None:
        if self._probed is None or self._probed.declared is None:
            return None
        lifted = replace(
            self._resource,
            declared=self._probed.declared,
            unknown=self._probed.unknown,
            actions=self._probed.actions,
            replace_paths=self._probed.replace_paths,
        )
        return differences(lifted, with_subtle=False)

    def _hidden(self) -> Iterator[Difference]:
        evidence = self._evidence
        resource = self._resource
        probed = self._probed
        block = evidence.block(resource)
        if not (block and block.ignores and probed):
            return
        resource.marks += probed.marks
        planned = {d.identity for d in self._found if d.planned and not self._is_side_effect(d)}
        forced = {path[0] for path in probed.replace_paths if path}
        for difference in self._lifted or ():
            name = difference.attribute
            unset = difference.declared is None or evidence.sets(resource, (name,)) is False
            if (
                difference.planned
                and difference.identity not in planned
                and evidence.ignore_over(resource, difference.names)
                and not has_unknown(difference.declared)
                and not self._is_unread_default(difference)
                and not (
                    difference.live is None and name in UNREAD_BY_IMPORT.get(resource.type, ())
                )
                and not (name in self._doubts and not (probed.declared or {}).get(name))
                and not (probed.action == "replace" and unset and name not in {"tags", *forced})
            ):
                yield difference

    def _is_unread_default(self, difference: Difference) -> bool:
        """Whether only the provider's default gives it a value, as after an import."""
        if difference.attribute == "tags":  # `default_tags` may ask for it
            return False
        never_held = difference.live in (None, "") and difference.recorded in (None, "")
        return never_held and self._evidence.sets(self._resource, difference.names[:1]) is False

    def _remembered(self, in_sight: set[tuple[str, ...]]) -> Iterator[Candidate]:
        """Carry forward the changes that earlier scans saw.

        A change to an unset attribute leaves no trace after a refresh, except in the store.
        """
        evidence = self._evidence
        resource = self._resource
        live = shaped(resource, resource.live)
        for finding in evidence.earlier.get(resource.address, ()):
            if finding.kind not in ON_VALUES:
                continue
            for old in finding.changes:
                steps = split_path(old.path)
                names = tuple(step for step in steps if isinstance(step, str))
                if old.planned or names in in_sight or finding.resource_id != resource.safe_id:
                    continue
                if self._is_read_as_child(names[0]) or self._facts.was_added_by_upgrade(
                    resource, old
                ):
                    continue
                past = Difference(steps, None, old.recorded, value_at(live, steps), False, names)
                twin = alias_of(resource.type, names[0])
                has_twin = any(c.planned and c.path == twin for c in finding.changes)
                if has_twin or volatile(resource.type, names, resource.values):
                    continue
                if names in self._signs:  # once it moves on, an apply has written the value again
                    again = self._overwritten(past)
                    if again.change and _is_same_drift(old, again.change):
                        yield again
                    continue
                if old.element:
                    held = any(same(item, old.live or old.recorded) for item in past.live or ())
                    past = replace(past, live=(old.live or old.recorded) if held else None)
                if past.moved and not self._now_declared(past):
                    past = replace(past, element=old.element)
                    facts = {"planned": False, "ignored": old.ignored}
                    note = None if old.ignored else _UNSET
                    yield self._candidate(finding.kind, past, note, **facts)

    def _now_declared(self, past: Difference) -> bool:
        sets = self._evidence.sets(self._resource, past.names)
        if sets is None and self._probed and past.attribute in self._doubts:
            return same(value_at(self._probed.declared, past.steps), past.live)
        return bool(sets)

    def _candidate(
        self, kind: Kind, difference: Difference, note: str | None, **facts: object
    ) -> Candidate:
        resource = self._resource
        about = self._evidence.about(resource, difference.attribute)
        change = self._evidence.change(resource, difference, **facts)
        return Candidate(about, kind, change, note=note, unless=self._query(difference, change))

    def _query(self, difference: Difference, change: Change) -> ChildQuery | None:
        """The standalone resource that would explain the difference."""
        resource = self._resource
        name = difference.attribute
        values = resource.values
        parents = tuple({str(values[k]) for k in ("id", "arn", "name") if values.get(k)})
        if family := SHOWN.get(resource.type, {}).get(name):
            if name == "policy":
                return ChildQuery((family,), parents, "policy", resource.account, resource.region)
            is_not_asked_for = difference.declared is None or self._evidence.is_from_state
            if len(difference.steps) == 1 and difference.element and is_not_asked_for:
                key = child_of(family, "", name, difference.live or difference.recorded).key
                return ChildQuery((family,), parents, key, resource.account, resource.region)
        echoed = row_for(resource.type).echoes.get(name)
        if echoed and (not change.planned or (difference.declared is None and change.ignored)):
            return ChildQuery(tuple(echoed), parents, "", resource.account, resource.region)
        return None if change.planned else mirrors.mirror_query(resource, difference)


def _is_same_drift(old: Change, change: Change) -> bool:
    if old.masked or change.masked:
        return has_same_secret(old, change)
    if is_reordering(change):
        return bool(old.live == change.live)
    same_live = same(old.live, change.live)
    same_declared = old.planned and same(old.declared, change.declared)
    if change.element:  # one that is missing is known by what is declared
        return same_live and (change.live is not None or same_declared)
    return same_live or same_declared
