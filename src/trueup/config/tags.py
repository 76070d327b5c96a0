"""Settings for the tag policy and its worker."""

from trueup.config.base import Section


class TagSettings(Section):
    pass
