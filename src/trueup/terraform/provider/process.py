"""Start a provider as an engine would, and send it gRPC calls. It ends when trueup does."""

import os
import subprocess
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

# gRPC reads these as it loads. Its fork handlers and logs only get in the way of subprocesses.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
os.environ.setdefault("GRPC_VERBOSITY", "NONE")

import grpc

__all__ = ["UNLIMITED", "ProviderProcess", "grpc"]

UNLIMITED = (("grpc.max_receive_message_length", -1), ("grpc.max_send_message_length", -1))
_HANDSHAKE = {
    "TF_PLUGIN_MAGIC_COOKIE": "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
    **dict.fromkeys(("TF_LOG_SDK", "TF_LOG_PROVIDER", "TF_LOG_PROVIDER_AWS"), "off"),
}
_NAMES_IN_6 = {
    "GetSchema": "GetProviderSchema",
    "PrepareProviderConfig": "ValidateProviderConfig",
    "Configure": "ConfigureProvider",
}
# The provider holds credentials, so it must end when the pipe closes, even if trueup is killed.
# The signal goes to the shell's own group: a provider that crashed may have lost its id to another.
_UNTIL_STDIN_CLOSES = '"$0" & trap "" TERM; exec >&-; read _; kill -TERM 0; wait'


class ProviderProcess:
    def __init__(
        self, program: Path, cwd: Path, env: Mapping[str, str], sockets: Path, protocols: str = "5"
    ) -> None:
        told = {"PLUGIN_PROTOCOL_VERSIONS": protocols, "PLUGIN_UNIX_SOCKET_DIR": str(sockets)}
        self._child = subprocess.Popen(
            ["/bin/sh", "-c", _UNTIL_STDIN_CLOSES, program],
            cwd=cwd,
            env={**env, **_HANDSHAKE, **told},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._lock = threading.Lock()
        self._channel: grpc.Channel | None = None
        self._address = ""
        self._protocol = ""

    def call(self, method: str, request: bytes) -> bytes:
        reply: bytes = self._connected().unary_unary(method)(request)
        return reply

    def ask(self, call: str, request: bytes, timeout: float) -> bytes:
        """Make a call by its name in protocol 5, whichever the provider speaks."""
        channel = self._connected()
        name = _NAMES_IN_6.get(call, call) if self._protocol == "6" else call
        try:
            method = channel.unary_unary(f"/tfplugin{self._protocol}.Provider/{name}")
            reply: bytes = method(request, timeout)
        except ValueError:  # gRPC's word for a channel that another thread has closed
            raise OSError("the provider was stopped") from None
        return reply

    def address(self) -> str:
        """The path of its socket."""
        self._connected()
        return self._address

    def stop(self) -> None:
        if self._child.stdin:
            self._child.stdin.close()
        self._child.wait()
        with self._lock:
            if self._channel:
                self._channel.close()
            if self._child.stdout:
                self._child.stdout.close()

    def _connected(self) -> grpc.Channel:
        with self._lock:
            if self._channel is None:
                said = self._child.stdout.readline().decode() if self._child.stdout else ""
                if not said.startswith(("1|5|unix|", "1|6|unix|")):
                    raise OSError("the provider did not start")
                options = (*UNLIMITED, ("grpc.enable_http_proxy", 0))
                _, self._protocol, _, self._address, *_ = said.split("|")
                self._channel = grpc.insecure_channel(f"unix:{self._address}", options)
                threading.Thread(target=_drain, args=(self._channel,), daemon=True).start()
            return self._channel


def _drain(channel: grpc.Channel) -> None:
    """A provider blocks once its unread output fills a pipe."""
    with suppress(grpc.RpcError, ValueError):
        for _ in channel.unary_stream("/plugin.GRPCStdio/StreamStdio")(b""):
            pass
