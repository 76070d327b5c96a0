"""Settings for triage, approvals and remedies."""

from trueup.config.base import Section


class DecisionSettings(Section):
    pass
