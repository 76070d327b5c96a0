"""A throwaway PostgreSQL server on loopback."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg

from trueup.demo import tools
from trueup.demo.lab import free_port

POSTGRESQL = "postgresql==18.6"
NOBODY = 65534


class Postgres:
    def __init__(self, programs, data):
        self.programs, self.data, self.port = programs, data, free_port()

    def run(self, program, *arguments):
        command = [self.programs / program, "-D", self.data / "db", *arguments]
        user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=self.data, **user)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k '' -F"
        self.run("pg_ctl", "start", "-w", "-o", options, "-l", self.data / "log")

    def stop(self):
        self.run("pg_ctl", "stop", "-w", "-m", "immediate")

    def new_database(self):
        name, server = f"t{uuid.uuid4().hex}", f"postgresql://trueup@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"


@contextmanager
def run_postgres():
    # PostgreSQL refuses to run as root, and nobody else can enter root's cache.
    home = Path(tempfile.gettempdir(), "trueup-postgresql") if os.geteuid() == 0 else None
    server = Postgres(tools.install(POSTGRESQL, home) / "bin", Path(tempfile.mkdtemp()))
    try:
        if os.geteuid() == 0:
            os.chown(server.data, NOBODY, NOBODY)
        server.run("initdb", "-U", "trueup", "-A", "trust", "-E", "UTF8", "--no-sync")
        server.start()
        try:
            yield server
        finally:
            server.stop()
    finally:
        shutil.rmtree(server.data)
