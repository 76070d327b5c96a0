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


class Postgres:
    def __init__(self, programs, data):
        self.programs, self.data, self.port = programs, data, free_port()

    def run(self, program, *arguments):
        command = [self.programs / program, "-D", self.data / "db", *arguments]
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root. The capability lets it reach root's cache.
            keep = "+dac_override"
            drop = ["--reuid=65534", "--regid=65534", "--clear-groups"]
            command = ["setpriv", *drop, f"--inh-caps={keep}", f"--ambient-caps={keep}", *command]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=self.data)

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
    server = Postgres(tools.install(POSTGRESQL) / "bin", Path(tempfile.mkdtemp()))
    try:
        if os.geteuid() == 0:
            os.chown(server.data, 65534, 65534)
        server.run("initdb", "-U", "trueup", "-A", "trust", "-E", "UTF8", "--no-sync")
        server.start()
        try:
            yield server
        finally:
            server.stop()
    finally:
        shutil.rmtree(server.data)
