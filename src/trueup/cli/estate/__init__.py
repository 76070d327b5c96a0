"""Commands for the whole estate."""

COMMANDS: tuple[tuple[str, str, str], ...] = ()
