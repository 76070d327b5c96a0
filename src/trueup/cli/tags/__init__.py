"""Commands for tags."""

COMMANDS: tuple[tuple[str, str, str], ...] = ()
