"""What the tag commands share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from trueup.config.folders import WORK_FOLDER, real_path
from trueup.config.load import load_config
from trueup.config.schema import Config
from trueup.model.errors import TrueupError
from trueup.store.database import STORE_FILE, open_store
from trueup.tags.ledger.ledger import Ledger, open_ledger

CodeFolder = Annotated[Path, Parameter(help="The folder with the code.")]
LedgerFolder = Annotated[
    Path | None, Parameter(help="The folder with trueup.yaml, or the one that was scanned.")
]


@contextmanager
def ledger_at(path: Path | None, who: str) -> Iterator[tuple[Config, Ledger]]:
    """These commands need no code and no scan. With a table, they make no store either."""
    start = real_path(path or Path())
    if not start.is_dir():
        raise TrueupError(f"{path} is not a folder")
    stored = (f for f in (start, *start.parents) if (f / WORK_FOLDER / STORE_FILE).is_file())
    root = next(stored, None)
    config = load_config(start)
    has_store = root or os.environ.get("TRUEUP_STORE") or not config.tags.table
    with open_store(root or start) if has_store else nullcontext() as store:
        yield config, open_ledger(config, store, who)
