from contextlib import suppress

from tests.support.schema import differences_from_migrations
from trueup.store.database import Store
from trueup.store.service.health import bookmark, set_bookmark


def test_migrations_build_the_declared_tables(postgres_url):
    with Store(postgres_url) as store:
        assert differences_from_migrations(store) == []


def test_a_write_is_one_transaction_however_often_the_connection_is_used(postgres_url):
    with Store(postgres_url) as store:
        for number in range(10):  # psycopg prepares a statement once it has seen it five times
            with suppress(KeyError), store.write() as connection:
                set_bookmark(connection, "count", number)
                if number:
                    raise KeyError
            with store.read() as connection:
                assert bookmark(connection, "count") == 0
