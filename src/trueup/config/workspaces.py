"""Settings for finding and planning workspaces."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import Field

from trueup.config.base import Duration, Many, Section, Text, Word

EngineName = Literal["tofu", "terraform"]
Branch = Annotated[Text, Field(pattern=r"^\w[\w./+@-]*$")]


class WorkspaceEntry(Section):
    path: str
    """A root module's folder, or a glob, relative to this file."""
    workspace: str | None = None
    """The engine's named workspace. Repeat the entry to scan several."""
    name: str | None = None
    """Tells apart entries that share a path and differ only in backend or variables."""
    engine: Word[EngineName] | None = None
    """Instead of the top-level `engine`."""
    var_files: Many[str] = ()
    """Relative to the root module."""
    vars: dict[str, Text] = Field(default_factory=dict)
    """Values of input variables. `${NAME}` takes one from the environment."""
    backend_config: Many[str] | dict[str, Text] = ()
    """Files relative to the root module, `key=value` items, or a mapping."""
    env: dict[str, Text] = Field(default_factory=dict)
    """Environment variables for the engine. `${NAME}` takes a value from trueup's own."""
    environment: str | None = None
    """Such as production or staging."""
    owner: str | None = None
    """Who decides its findings."""
    deployed_branch: Branch | None = None
    """Instead of the top-level `deployed_branch`."""
    timeout: Duration | None = None
    """Instead of the top-level `timeout`."""


class WorkspaceSettings(Section):
    engine: Word[EngineName] | None = None
    """By default it follows from each root module's files and from what is installed."""
    workspaces: Many[WorkspaceEntry] = ()
    """Settings for root modules. Those not listed are still discovered."""
    exclude: Many[str] = ()
    """Folders not to scan, as globs relative to this file."""
    deployed_branch: Branch | None = None
    """The branch whose code is applied. By default, the default branch of the git remote."""
    jobs: int | None = Field(default=None, ge=1, le=256)
    """Workspaces planned at once. By default one for each core, and 8 at most."""
    timeout: Duration = timedelta(minutes=30)
    """How long one workspace may take."""
    trim_schema: bool = True
    """Show the engine only the AWS types in use, which makes small plans several times faster."""
    full_scan_after: Duration = timedelta(hours=24)
    """A quick scan plans any workspace whose last full plan is this old."""
    reread_after: Duration = timedelta(hours=1)
    """A quick scan reads a resource that no bulk call wholly shows once its reading is this old."""
    reread_limit: int = Field(default=500, ge=0, le=10_000)
    """How many such resources one quick scan reads in one workspace, the oldest first."""
    child_read_limit: int = Field(default=30, ge=0)
    """How many reads of children, such as a user's keys, each quick scan makes in one workspace."""
