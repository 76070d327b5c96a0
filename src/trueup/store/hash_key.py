"""The key of this store's hashes of secrets. It has one row, made with the store."""

from sqlalchemy import Column, Connection, Table, Text, select

from trueup.store.schema import metadata

hash_key = Table("hash_key", metadata, Column("value", Text, primary_key=True))


def load(connection: Connection) -> bytes:
    return bytes.fromhex(connection.execute(select(hash_key.c.value)).scalar_one())
