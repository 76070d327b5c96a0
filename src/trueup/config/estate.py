"""Settings for accounts, inventories, stacks and repositories."""

from trueup.config.base import Section


class EstateSettings(Section):
    pass
