"""Commands for tags."""

COMMANDS: tuple[tuple[str, str, str], ...] = (
    ("tags", "trueup.cli.tags.app:app", "Check tags, and add missing ones where they will last."),
)
