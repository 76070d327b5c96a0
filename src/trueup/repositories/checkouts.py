"""Which commit a scan's code is from, and how that stands to the deployed branch.

The deployed branch is the remote's default, unless config names another. Files are compared, not
branch names, since a pipeline's checkout is often detached. Nothing here changes a repository, and
its remote is asked only for what the checkout itself cannot say.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from trueup.aws.single_flight import SingleFlight
from trueup.config.folders import repository_of
from trueup.config.schema import Config
from trueup.integrations.git.commands import Git, secret_variables
from trueup.model.drift.finding import CodeVersion
from trueup.model.errors import TrueupError
from trueup.model.secrets.text import mask_text
from trueup.model.text import join_truncated, storable

_SETTINGS = {"GIT_OPTIONAL_LOCKS": "0", "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file"}
_USUAL_DEFAULTS = ("main", "master")


@dataclass(frozen=True, slots=True)
class Checkout:
    top: Path
    version: CodeVersion
    remote: str | None = None
    deployed_ref: str | None = None  # as the remote knows it; None where there is no remote
    deployed_commit: str | None = None  # as far as this checkout has heard
    changed: frozenset[Path] = frozenset()  # tracked files that differ from that commit
    untracked: frozenset[Path] = field(default=frozenset(), repr=False)
    problem: str | None = None  # why it could not be compared


@dataclass(frozen=True, slots=True)
class CodeStatus:
    """How one target's code stands to what is deployed."""

    checkout: Checkout | None = None
    why_not: str | None = None  # why the code does not count as deployed

    @property
    def version(self) -> CodeVersion | None:
        if self.checkout is None:
            return None
        return replace(self.checkout.version, is_deployed=self.why_not is None)


def status_in(checkout: Checkout | None, differing: Callable[[Checkout], set[Path]]) -> CodeStatus:
    """`differing` picks the target's own files from those that are changed or untracked."""
    if checkout is None:
        return CodeStatus()
    if checkout.problem or checkout.deployed_ref is None:
        return CodeStatus(checkout, checkout.problem)
    files = sorted(str(file.relative_to(checkout.top)) for file in differing(checkout))
    if not files:
        return CodeStatus(checkout)
    deployed = f"{checkout.remote}/{checkout.deployed_ref}"
    return CodeStatus(checkout, f"its code differs from {deployed} in {join_truncated(files)}")


class Checkouts:
    """For one scan, which asks git once about each repository. Safe to share between threads."""

    def __init__(self, config: Config) -> None:
        self._git = Git(secret_variables(config), _SETTINGS)
        self._shared = SingleFlight()

    def forget(self) -> None:
        """Ask git again from now on, as after a fetch."""
        self._shared = SingleFlight()

    def of(self, folder: Path, branch: str | None, fetched_ref: str | None) -> Checkout | None:
        """None outside a repository. `fetched_ref` is for a checkout that trueup has made."""
        top = repository_of(folder)
        if not ((top / ".git").is_file() or (top / ".git" / "HEAD").exists()):
            return None
        question = (top, branch, fetched_ref)
        return self._shared.ask(question, lambda: self._read(*question))

    def is_behind(self, checkout: Checkout) -> bool:
        """Whether the deployed branch has commits that the checkout lacks. It asks the remote."""
        if checkout.remote is None or checkout.deployed_ref is None:
            return False
        offered = self._offered(checkout.top, checkout.remote, checkout.deployed_ref)
        ref = checkout.deployed_ref
        names = (f"refs/tags/{ref}^{{}}", f"refs/tags/{ref}", f"refs/heads/{ref}", ref)
        tip = next((offered[name] for name in names if name in offered), checkout.deployed_commit)
        if tip is None or tip == checkout.version.commit:
            return False
        try:
            self._git.run(checkout.top, "merge-base", "--is-ancestor", tip, "HEAD")
        except TrueupError:
            return True
        return False

    def _read(self, top: Path, branch: str | None, fetched_ref: str | None) -> Checkout:
        try:
            checkout = self._as_it_is(top)
            if checkout.remote is None:
                return checkout
            if fetched_ref:
                named = None if fetched_ref == "HEAD" else fetched_ref
                version = replace(checkout.version, branch=named)
                return Checkout(top, version, checkout.remote, fetched_ref, version.commit)
            return self._compared(checkout, checkout.remote, branch)
        except TrueupError as error:
            return Checkout(top, CodeVersion(None, None, None), problem=str(error))

    def _as_it_is(self, top: Path) -> Checkout:
        asked = ("status", "--porcelain=v2", "--branch", "--untracked-files=all", "-z")
        entries = self._git.run(top, *asked).split("\0")
        told = dict(e[2:].partition(" ")[::2] for e in entries if e.startswith("# branch."))
        listed = (line.split("\t") for line in self._git.run(top, "remote", "-v").splitlines())
        remotes = {name: rest.rpartition(" (")[0] for name, rest in listed if "(fetch)" in rest}
        tracked = told.get("branch.upstream", "").partition("/")[0]
        remote = next((name for name in ("origin", tracked, *remotes) if name in remotes), None)
        version = CodeVersion(
            _shown(remotes[remote]) if remote else storable(top.name),
            None if told["branch.head"] == "(detached)" else storable(told["branch.head"]),
            None if told["branch.oid"] == "(initial)" else told["branch.oid"],
        )
        untracked = frozenset(top / entry[2:] for entry in entries if entry.startswith("? "))
        return Checkout(top, version, remote, untracked=untracked)

    def _compared(self, checkout: Checkout, remote: str, branch: str | None) -> Checkout:
        top = checkout.top
        prefix = f"refs/remotes/{remote}/"
        form = "--format=%(refname) %(objectname) %(symref)"
        rows = [
            row.split(" ") for row in self._git.run(top, "for-each-ref", form, prefix).splitlines()
        ]
        commits = {name.removeprefix(prefix): commit for name, commit, link in rows if not link}
        default = next((link.removeprefix(prefix) for _, _, link in rows if link), None)
        branch = branch or default or self._default_branch(checkout, remote, commits)
        if branch is None:
            if commits or checkout.version.branch is None:
                why = f"git could not say which branch is {remote}'s default; set `deployed_branch`"
                return replace(checkout, problem=why)
            return checkout  # nothing was ever pushed or fetched, so it is as with no remote
        if branch not in commits:  # people also write `origin/main` and `refs/heads/main`
            branch = branch.removeprefix("refs/heads/").removeprefix(f"{remote}/")
        commit = commits.get(branch)
        if commit is None:
            tip = self._offered(top, remote, branch).get(f"refs/heads/{branch}")
            head = checkout.version.commit
            if tip == head or (tip is None and checkout.version.branch == branch):
                commit = head
        checkout = replace(checkout, deployed_ref=branch, deployed_commit=commit)
        if commit is None:
            why = f"this checkout has no {remote}/{branch} (fetch it, or correct `deployed_branch`)"
            return replace(checkout, problem=why)
        compare = ("diff", "--name-only", "--no-renames", "--no-ext-diff", "-z", commit, "--")
        changed = self._git.run(top, *compare).split("\0")
        return replace(checkout, changed=frozenset(top / name for name in changed if name))

    def _default_branch(
        self, checkout: Checkout, remote: str, fetched: Mapping[str, str]
    ) -> str | None:
        """Only `git clone` records the remote's default, and pipelines seldom use that."""
        known = [*fetched] or [checkout.version.branch or ""]
        usual = next((name for name in _USUAL_DEFAULTS if name in known), None)
        if usual and len(known) == 1:
            return usual
        link = self._offered(checkout.top, remote, "HEAD").get("symref")
        return link.removeprefix("refs/heads/") if link else usual

    def _offered(self, top: Path, remote: str, ref: str) -> dict[str, str]:
        """The remote's commits by name, and HEAD's branch as `symref`. Empty if it is silent."""

        def ask() -> dict[str, str]:
            asked = ("ls-remote", "--symref", "--", remote, ref, f"{ref}^{{}}")
            try:
                lines = self._git.run(top, *asked, sign_in=True).splitlines()
            except TrueupError:
                return {}
            offered = {}
            for value, _, name in (line.partition("\t") for line in lines):
                if not value.startswith("ref: "):
                    offered[name] = value
                elif name == "HEAD":
                    offered["symref"] = value.removeprefix("ref: ")
            return offered

        return self._shared.ask((top, remote, ref, "offered"), ask)


def _shown(url: str) -> str:
    """A pipeline's remote often has its token in the address."""
    return storable(mask_text(re.sub(r"(?<=://)[^/]*@|\?.*", "", url)))
