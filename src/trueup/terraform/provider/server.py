"""Stand between an engine and the AWS provider, and serve a trimmed schema from a cache.

Every other call is passed on untouched, but for the reads that a targeted plan leaves out. A
provider process is configured once, by one connection, and ends with it: none serves two aliases,
two plans or two workspaces.
"""

import json
import os
import socket
import threading
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

from trueup.integrations.private_folder import SHORT_PARENT, private_folder
from trueup.terraform.engine.lock_file import Provider
from trueup.terraform.provider.messages import TYPE_MAPS, trimmed, unread_reply
from trueup.terraform.provider.process import UNLIMITED, ProviderProcess, grpc
from trueup.terraform.provider.schema import cached_reply

_SERVICE = "/tfplugin5.Provider/"
_CALLS_AT_ONCE = 64


class ProviderProxy:
    def __init__(self, provider: Provider, cwd: Path, env: Mapping[str, str]) -> None:
        self.provider = provider
        self.types: set[str] = set()
        self.unread: Mapping[str, Collection[str]] = {}  # ids, by type
        # Once a run has validated its code, join it to a provider directly, which saves decoding
        # each call. No sooner: OpenTofu leaves that connection open, and it would hold a process.
        self.steps_aside = False
        self._has_validated = False
        # A socket's path may have about 100 characters, so it cannot live in the shadow tree.
        self._cleanup = ExitStack()
        self._sockets = self._cleanup.enter_context(private_folder(SHORT_PARENT)).path
        self._start = partial(ProviderProcess, provider.program, cwd, env, self._sockets)
        self._lock = threading.Lock()
        self._fresh: ProviderProcess | None = None
        self._configured: dict[int, ProviderProcess] = {}
        self._relays: list[threading.Thread] = []
        self._pool = ThreadPoolExecutor(_CALLS_AT_ONCE)
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(str(self._sockets / "proxy"))
        self._listener.listen()
        threading.Thread(target=self._accept, daemon=True).start()

    @property
    def settings(self) -> dict[str, str]:
        """The variable that makes an engine use this proxy."""
        address = {"Network": "unix", "String": str(self._sockets / "proxy")}
        attach = {"Protocol": "grpc", "ProtocolVersion": 5, "Pid": os.getpid(), "Test": True}
        attached = {self.provider.address: {**attach, "Addr": address}}
        return {"TF_REATTACH_PROVIDERS": json.dumps(attached)}

    def warm(self) -> None:
        """Start a provider now, while the engine is still reading its code."""
        self._process(-1, configuring=False)

    def end_run(self) -> None:
        """Call once the engine has exited."""
        with self._lock:
            used, self._configured = list(self._configured.values()), {}
            self._has_validated = False
        for process in used:
            process.stop()

    def close(self) -> None:
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.end_run()
        if self._fresh:
            self._fresh.stop()
        for relay in self._relays:
            relay.join(5)
        self._pool.shutdown(wait=False)
        self._cleanup.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                engine, _ = self._listener.accept()
                number = len(self._relays)
                relay = threading.Thread(target=self._serve, args=(engine, number), daemon=True)
                relay.start()
                self._relays.append(relay)

    def _serve(self, engine: socket.socket, number: int) -> None:
        if self.steps_aside and self._has_validated:
            with engine, suppress(OSError):
                _join(engine, self._process(number, configuring=True).address())
            self._release(number)
            return
        # gRPC cannot tell the peers of a Unix socket apart, so each gets a server of its own.
        server = grpc.server(self._pool, [_Calls(partial(self._answer, number))], options=UNLIMITED)
        server.add_insecure_port(f"unix:{self._sockets / str(number)}")
        server.start()
        with engine:
            _join(engine, str(self._sockets / str(number)))
        server.stop(None).wait()

    def _release(self, connection: int) -> None:
        with self._lock:
            process = self._configured.pop(connection, None)
        if process:
            process.stop()

    def _answer(self, connection: int, method: str, request: bytes, context: Any) -> bytes:
        call = method.removeprefix(_SERVICE)
        try:
            if call in TYPE_MAPS:
                return trimmed(self._cached(connection, call), call, self.types)
            if call == "ValidateResourceTypeConfig":
                self._has_validated = True
            if call == "ReadResource" and (reply := unread_reply(request, self.unread)):
                return reply
            return self._process(connection, call == "Configure").call(method, request)
        except grpc.RpcError as error:
            context.abort(error.code(), error.details())
            raise

    def _cached(self, connection: int, call: str) -> Path:
        def ask() -> bytes:
            return self._process(connection, configuring=False).call(_SERVICE + call, b"")

        return cached_reply(self.provider.program, call, ask)

    def _process(self, connection: int, configuring: bool) -> ProviderProcess:
        with self._lock:
            if connection in self._configured and not configuring:
                return self._configured[connection]
            process = self._fresh = self._fresh or self._start()
            if configuring:
                if connection in self._configured:
                    self._configured.pop(connection).stop()
                self._configured[connection], self._fresh = process, None
            return process


class _Calls(grpc.GenericRpcHandler):  # type: ignore[misc]
    def __init__(self, answer: Any) -> None:
        self._answer = answer

    def service(self, details: Any) -> Any:
        if details.method.startswith(_SERVICE):
            return grpc.unary_unary_rpc_method_handler(partial(self._answer, details.method))
        return None


def _join(engine: socket.socket, address: str) -> None:
    """Pass bytes both ways until the engine hangs up."""
    with socket.socket(socket.AF_UNIX) as inner:
        inner.connect(address)
        back = threading.Thread(target=_copy, args=(inner, engine), daemon=True)
        back.start()
        _copy(engine, inner)
        with suppress(OSError):
            inner.shutdown(socket.SHUT_RDWR)
        back.join()


def _copy(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while chunk := source.recv(1 << 18):
            sink.sendall(chunk)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)
