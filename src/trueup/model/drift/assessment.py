"""Which way a change goes, and what is at stake in it.

`policy/assess.py` gives a change its `Assessment` before masking, while its values can still be
read. Grading and the guards read that afterwards.
"""

from dataclasses import dataclass
from enum import StrEnum


class Stake(StrEnum):
    """What is lost when a setting goes the wrong way. The gravest comes first."""

    ANY_ADDRESS = "any-address"
    ANY_PRINCIPAL = "any-principal"
    PUBLIC_BLOCK = "public-block"
    PRIVILEGE = "privilege"  # someone new gets in, or gets rights that have no bound
    PERMISSION = "permission"  # someone who is already in gets some named rights more
    CODE = "code"
    AUTHENTICATION = "authentication"
    ISOLATION = "isolation"
    ENCRYPTION = "encryption"
    LOGGING = "logging"
    RECOVERY = "recovery"
    EXPIRY = "expiry"
    SAFEGUARD = "safeguard"
    POWER = "power"

    @property
    def rank(self) -> int:
        """Lower is graver."""
        return _RANKS[self]

    @property
    def harm(self) -> str:
        """What a change for the worse does, in words that follow its subject."""
        return _HARMS[self]


_RANKS = {stake: rank for rank, stake in enumerate(Stake)}
_HARMS = {
    Stake.ANY_ADDRESS: "opens it to the world",
    Stake.ANY_PRINCIPAL: "lets anyone in",
    Stake.PUBLIC_BLOCK: "removes a block on public access",
    Stake.PRIVILEGE: "widens access",
    Stake.PERMISSION: "widens access",
    Stake.CODE: "runs other code with its rights",
    Stake.AUTHENTICATION: "weakens sign-in",
    Stake.ISOLATION: "widens network access",
    Stake.ENCRYPTION: "weakens encryption",
    Stake.LOGGING: "keeps fewer logs",
    Stake.RECOVERY: "removes a backup or a protection",
    Stake.EXPIRY: "deletes data, or deletes it sooner",
    Stake.SAFEGUARD: "removes a safeguard",
    Stake.POWER: "stops it, or restarts what someone stopped",
}
WORLD_STAKES = (Stake.ANY_ADDRESS, Stake.ANY_PRINCIPAL)
# Who can reach a resource, and what they may do there.
ACCESS_STAKES: tuple[Stake, ...] = (
    *WORLD_STAKES,
    Stake.PUBLIC_BLOCK,
    Stake.PRIVILEGE,
    Stake.PERMISSION,
    Stake.AUTHENTICATION,
    Stake.ISOLATION,
)


@dataclass(frozen=True, slots=True)
class Assessment:
    stake: Stake
    # Whether the cloud is the more exposed side, or the safer one. None where it is neither.
    is_worse: bool | None
    is_guess: bool = False  # it goes by names and shapes, since no table has the setting
    # What going back would put at stake. A change that gains one thing and loses another has both.
    revert_stake: Stake | None = None


class Direction(StrEnum):
    WORSE = "worse"  # also where it goes both ways
    BETTER = "better"
    COSMETIC = "cosmetic"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Verdict:
    """The direction of a change or of its revert. See `policy/verdict.py`."""

    direction: Direction
    stake: Stake | None = None
    is_guess: bool = False

    @property
    def closes_exposure(self) -> bool:
        """Whether it is known to narrow access, and to take nothing else away."""
        is_better = self.direction is Direction.BETTER and not self.is_guess
        return is_better and self.stake in ACCESS_STAKES


@dataclass(frozen=True, slots=True)
class Deployment:
    images: tuple[str, ...]  # those that run now, and that the code does not name
    former: tuple[str, ...]  # those that the code names
    other_edits: tuple[str, ...] = ()  # the paths of whatever else came with them

    @property
    def foreign_images(self) -> tuple[str, ...]:
        """Those from a repository that the code does not name."""
        known = set(map(repository_of, self.former))
        return tuple(image for image in self.images if repository_of(image) not in known)

    @property
    def is_plain(self) -> bool:
        """Whether nothing moved but tags or digests."""
        return not self.foreign_images and not self.other_edits


def repository_of(image: str) -> str:
    """An image's name without its tag or digest. A registry's port is part of the name."""
    registry, slash, name = image.partition("@")[0].rpartition("/")
    return registry + slash + name.partition(":")[0]
