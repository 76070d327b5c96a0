"""The list of sources. A new kind of infrastructure code is added here.

A scan runs all of `SOURCES`, in order. A fix asks `source_for` for the one that made its finding.
"""

from trueup.model.drift.finding import Tool
from trueup.model.estate.workspace import Discovery
from trueup.project import Project
from trueup.sources.cloudformation.source import CloudFormationSource
from trueup.sources.inventory.source import InventorySource
from trueup.sources.pulumi.source import PulumiSource
from trueup.sources.source import Source
from trueup.sources.state_files.source import StateFileSource
from trueup.sources.workspaces.source import TerraformSource

# Code and states come first, since they show which accounts and regions the others are to cover.
SOURCES: tuple[Source, ...] = (
    TerraformSource(),
    PulumiSource(),
    StateFileSource(),
    CloudFormationSource(),
    InventorySource(),
)


def source_for(tool: Tool) -> Source:
    return next(source for source in SOURCES if tool in source.tools)


def has_targets(project: Project, discovery: Discovery) -> bool:
    return any(source.has_targets(project, discovery) for source in SOURCES)
