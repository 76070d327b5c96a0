"""One cloud object that is to be brought under code."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from trueup.model.drift.finding import Finding


@dataclass(frozen=True, slots=True)
class Import:
    """A chosen finding, or a part that comes with one. A list of them has each parent first."""

    # For a part that no scan reports by itself, a finding that is made up here and never stored.
    finding: Finding
    resource_type: str  # of the block to write
    import_id: str
    parent: str | None = None  # the `id` of the import that it belongs to
    is_chosen: bool = False  # it was asked for, and does not just come with its parent
    described: Mapping[str, str] = field(
        default_factory=dict
    )  # arguments, as AWS's listing has them

    @property
    def id(self) -> str:
        return self.finding.id

    @property
    def label(self) -> str:
        child = self.finding.child
        return f"{self.resource_type} {child.label if child else self.import_id}"
