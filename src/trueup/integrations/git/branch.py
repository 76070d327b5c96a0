"""`GitRepository.publish` commits edits on a branch and pushes it, in a separate work tree."""

import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from trueup.config.schema import Config
from trueup.integrations.git.commands import Git, secret_variables
from trueup.model.errors import TrueupError
from trueup.model.secrets.text import MaskedText

_TRAILER = "Proposed-by: trueup"
_IDENTITY = ("-c", "user.name=trueup", "-c", "user.email=trueup@localhost")
# A new work tree counts, since it downloads what Git LFS holds or a partial clone lacks.
_REACH_THE_REMOTE = ("ls-remote", "fetch", "push", "worktree")
_UNREACHED = "the remote {remote} could not be read; check its address, and git's credentials"
_FAILURES = {
    "ls-remote": _UNREACHED,
    "fetch": _UNREACHED,
    "push": "the remote {remote} refused the branch; check that git's credentials may push to it",
}
_GIT_NOISE = re.compile(r"\b(fatal|error|remote|hint): |Please make sure you have the correct .*")


class GitRepository:
    def __init__(self, inside: Path, config: Config) -> None:
        self._runner = Git(secret_variables(config), {"GIT_LITERAL_PATHSPECS": "1"})
        self._remote = config.forge.remote
        self.top = inside
        self.top = Path(self._git("rev-parse", "--show-toplevel")).resolve()

    def remote_url(self) -> str:
        url = self._git("ls-remote", "--get-url", self._remote)
        if url == self._remote:  # git takes an unknown name for an address
            raise TrueupError(f"the repository has no remote {url}; add it, or set `forge.remote`")
        return url

    def default_branch(self) -> str:
        for line in self._git("ls-remote", "--symref", self._remote, "HEAD").splitlines():
            if line.startswith("ref: refs/heads/"):
                return line.removeprefix("ref: refs/heads/").partition("\t")[0]
        raise TrueupError(f"{self._remote} names no default branch; set `forge.base`")

    def publish(
        self, edits: Mapping[Path, bytes], base: str, branch: str, message: MaskedText
    ) -> None:
        """Make `branch` one commit on top of `base`, unless it already holds these edits."""
        self._git("check-ref-format", f"refs/heads/{branch}")
        start = self._fetch(base)
        tip = self._fetch(branch)
        if not start:
            raise TrueupError(f"{self._remote} has no branch {base}; push it, or set `forge.base`")
        names = {self._name(path): content for path, content in edits.items()}
        for name in names:
            here = self._git("hash-object", "--", name) if (self.top / name).exists() else ""
            if here != self._blob(start, name):
                raise TrueupError(
                    f"{name} is not the same here as on {self._remote}/{base}, so the edit is not "
                    "proven there; pull, or push your changes, and try again"
                )
        with self._work_tree(start) as tree:
            for name, content in names.items():
                (tree / name).parent.mkdir(parents=True, exist_ok=True)
                (tree / name).write_bytes(content)
            self._git("add", "--", *names, at=tree)
            who = () if self._git("config", "--default", "", "user.email") else _IDENTITY
            self._git(*who, "commit", "--message", f"{message}\n\n{_TRAILER}", at=tree)
            commit = self._git("rev-parse", "HEAD", at=tree)
            if tip and all(self._blob(tip, name) == self._blob(commit, name) for name in names):
                return
            if tip and not self._is_only_ours(start, tip):
                raise TrueupError(f"{branch} holds other people's commits; merge or delete it")
            lease = f"--force-with-lease=refs/heads/{branch}:{tip}"
            self._git("push", lease, self._remote, f"{commit}:refs/heads/{branch}")

    def _name(self, path: Path) -> str:
        if not path.resolve().is_relative_to(self.top):
            raise TrueupError(f"{path} is outside the repository at {self.top}")
        return path.resolve().relative_to(self.top).as_posix()

    def _fetch(self, branch: str) -> str:
        """The branch's commit on the remote, or nothing. None of the user's refs moves."""
        ref = f"refs/heads/{branch}"
        commit = self._git("ls-remote", self._remote, ref).partition("\t")[0]
        if commit:
            self._git("fetch", "--no-tags", "--no-write-fetch-head", "--refmap=", self._remote, ref)
        return commit

    def _blob(self, commit: str, name: str) -> str:
        listed = self._git("ls-tree", commit, "--", name).split()
        return listed[2] if listed else ""

    def _is_only_ours(self, start: str, tip: str) -> bool:
        others = ("--invert-grep", f"--grep=^{_TRAILER}$", f"{start}..{tip}")
        return not self._git("rev-list", *others)

    @contextmanager
    def _work_tree(self, commit: str) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="trueup-") as private:
            tree = Path(private) / "tree"
            self._git("worktree", "add", "--detach", str(tree), commit)
            try:
                yield tree
            finally:
                self._git("worktree", "remove", "--force", str(tree))

    def _git(self, *arguments: str, at: Path | None = None) -> str:
        sign_in = arguments[0] in _REACH_THE_REMOTE
        try:
            return self._runner.run(at or self.top, *arguments, sign_in=sign_in).strip()
        except TrueupError as error:
            raise TrueupError(self._explained(arguments[0], str(error))) from None

    def _explained(self, command: str, error: str) -> str:
        if "not a git repository" in error and command == "rev-parse":
            return "this code is in no git repository, so it can have no pull request"
        meaning = _FAILURES.get(command, "git could not prepare the branch")
        said = _GIT_NOISE.sub("", error.partition(": ")[2]).strip() or error
        return f"{meaning.format(remote=self._remote)}. Git said: {said}"
