from alembic import context

context.configure(
    connection=context.config.attributes["connection"], version_table="trueup_version"
)
context.run_migrations()
