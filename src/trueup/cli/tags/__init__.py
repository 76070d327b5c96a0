"""The `trueup tags` commands. A command's module is imported only when it runs."""

from cyclopts import App

_COMMANDS = (
    ("check", "estate:check", "Report compliance with the tag policy."),
    ("backfill", "estate:backfill", "Add missing tags wherever an apply will keep them."),
    ("propose", "estate:propose", "Draft code changes for the tags that an apply would remove."),
    ("manifest", "estate:manifest", "Print who owns each tag key, for a worker to import."),
    ("import", "ledger:import_", "Give the worker a manifest."),
    ("worker", "queue:worker", "Repair tags from verdicts and events on an SQS queue."),
    ("redrive", "queue:redrive", "List dead letters, or move them back to the queue."),
    ("quarantine", "ledger:quarantine", "List the resources that are held for a person."),
    ("release", "ledger:release", "Let a resource out of quarantine."),
    ("lock", "ledger:lock", "Take a deployment lock in the DynamoDB table."),
    ("unlock", "ledger:unlock", "Release a deployment lock in the DynamoDB table."),
    ("audit", "ledger:audit", "Print the audit records in the DynamoDB table."),
)

app = App(name="tags", help="Check tags, and add missing ones where they will last.")


for position, (name, path, summary) in enumerate(_COMMANDS):
    app.command(f"trueup.cli.tags.{path}", name=name, help=summary, sort_key=position)
