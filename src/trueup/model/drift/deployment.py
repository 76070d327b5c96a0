"""A change that puts other container images in place, as a deploy pipeline makes."""

from dataclasses import dataclass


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
