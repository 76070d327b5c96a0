import importlib
import pkgutil

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import trueup.store
from trueup.store.schema import metadata


def differences_from_migrations(store):
    for module in pkgutil.iter_modules(trueup.store.__path__):
        importlib.import_module(f"trueup.store.{module.name}")
    with store.read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "trueup_version"})
        return compare_metadata(context, metadata)
