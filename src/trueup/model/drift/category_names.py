"""What people are told a category is. `encryption` covers logging too, and JSON keeps that name."""

import re

from trueup.model.drift.assessment import Stake
from trueup.model.drift.finding import Category, Change, Finding

_LOGGING = re.compile(r"(?i)(^|[._:])(logs?|logging)([._:\[]|$)|trail|audit|guardduty|_config_conf")
_ENCRYPTION = re.compile(r"(?i)encrypt|kms|(^|[._])(sse|ssl|tls)([._]|$)")


def category_name(finding: Finding) -> str:
    if finding.category is not Category.ENCRYPTION:
        return finding.category.value
    topics = {_topic(finding, change) for change in finding.changes or (None,)} - {None}
    if Stake.LOGGING not in topics:
        return finding.category.value
    return "logging" if len(topics) == 1 else group_name(finding.category)


def group_name(category: Category) -> str:
    """For a count or a filter, which takes in findings of both sorts."""
    return "encryption and logging" if category is Category.ENCRYPTION else category.value


def _topic(finding: Finding, change: Change | None) -> Stake | None:
    if (
        change
        and change.assessment
        and change.assessment.stake in (Stake.LOGGING, Stake.ENCRYPTION)
    ):
        return change.assessment.stake
    for name in (change.path if change else "", finding.resource_type):
        if _ENCRYPTION.search(name):
            return Stake.ENCRYPTION
        if _LOGGING.search(name):
            return Stake.LOGGING
    return None
