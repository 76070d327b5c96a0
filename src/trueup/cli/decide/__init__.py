"""Commands for deciding and fixing findings."""

COMMANDS: tuple[tuple[str, str, str], ...] = ()
