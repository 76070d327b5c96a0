"""Find code with `walk` or `folders_with`, which skip hidden and excluded folders."""

import os
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

GENERATED_UNITS = ".terragrunt-stack"
_NEVER_OURS = frozenset(
    {
        *("node_modules", "venv", "site-packages", "__pycache__", "cdk.out"),
        *(".git", ".hg", ".svn", ".jj", ".trueup", ".cache", ".local", ".history", ".Trash"),
        *(".external_modules", ".infracost", ".terraspace-cache", ".terragrunt-cache"),
        *(".venv", ".tox", ".direnv", ".npm", ".yarn", ".gradle", ".m2", ".cargo"),
    }
)


def walk(
    root: Path, excluded: Callable[[Path], bool] = lambda _: False
) -> Iterator[tuple[Path, list[str]]]:
    """Each folder with the names of its files, once.

    A link is followed only if it leads out of the tree, so a folder inside keeps its own name.
    """
    seen: set[str] = set()
    starts = [root]
    for start in starts:
        real_start = os.path.realpath(start)
        for name, inner, files in os.walk(start):  # it follows no link below its start
            real = os.path.normpath(f"{real_start}/{name.removeprefix(str(start))}")
            if real in seen:
                inner.clear()
                continue
            seen.add(real)
            here = Path(name)
            below = (here / entry for entry in sorted(inner))
            wanted = [f for f in below if _may_hold_code(f, root) and not excluded(f)]
            inner[:] = [folder.name for folder in wanted]
            starts += [folder for folder in wanted if _leads_to_more(folder, root)]
            yield here, files


def folders_with(root: Path, names: Collection[str]) -> list[Path]:
    """Dot folders and linked folders are left out."""
    return [
        folder
        for folder, files in walk(root, lambda f: is_hidden(f.name) or f.is_symlink())
        if any(name in names for name in files)
    ]


def is_hidden(name: str) -> bool:
    return name.startswith(".") and name != GENERATED_UNITS


def _may_hold_code(folder: Path, root: Path) -> bool:
    name = folder.name
    if name in _NEVER_OURS or not os.access(folder, os.X_OK):
        return False
    if name.startswith(".terraform"):  # an engine's data, by this name or one like it
        return False
    # Under a dot folder, a checkout is some tool's second copy of the code.
    is_tucked_away = any(map(is_hidden, folder.parts[len(root.parts) :]))
    return not (is_tucked_away and os.path.lexists(folder / ".git"))


def _leads_to_more(folder: Path, root: Path) -> bool:
    """A link to a folder above would bring in all that lies around the project."""
    if not folder.is_symlink():
        return False
    real = folder.resolve()
    return not (root.is_relative_to(real) or real.is_relative_to(root))
