"""Commands that run the service and look after it."""

_HERE = "trueup.cli.serve"

COMMANDS: tuple[tuple[str, str, str], ...] = (
    ("serve", f"{_HERE}.run:serve", "Run the scheduler, a worker, the API and the dashboard."),
    ("worker", f"{_HERE}.run:worker", "Run one more worker on the same store."),
    ("canary", f"{_HERE}.canary:canary", "Prove that drift is found and that its notice arrives."),
    ("token", f"{_HERE}.token:app", "List, create or revoke tokens for the API."),
)
