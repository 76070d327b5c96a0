"""Have a provider read a resource, as an engine's refresh would, with no engine and no code.

    with closing(ProviderClient(schema, env, settings)) as client:
        recorded, live = client.read(instance)

One client is one process with one configuration. It only ever upgrades and reads: it has no call
that plans or applies. Values and errors are not masked.
"""

import base64
import json
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

import msgpack

from trueup.integrations.private_folder import SHORT_PARENT, private_folder
from trueup.model.errors import TrueupError
from trueup.terraform.provider import messages
from trueup.terraform.provider.process import ProviderProcess, grpc
from trueup.terraform.provider.schema import ProviderSchema, Values
from trueup.terraform.states.document import Instance

_ENGINE_VERSION = b"1.11.0"  # providers put it in their user agent, and some demand a recent one
_ERROR = 1  # a diagnostic's severity
_SECONDS_TO_ANSWER = 300


class ProviderError(TrueupError):
    pass


class ProviderCrashedError(ProviderError):
    """The process has ended, and all the calls that were under way with it."""


class ProviderClient:
    def __init__(self, schema: ProviderSchema, env: Mapping[str, str], settings: Values) -> None:
        """`settings` are the arguments of a `provider` block. Raises if they are refused."""
        self._schema = schema
        with ExitStack() as cleanup:
            folder = cleanup.enter_context(private_folder(SHORT_PARENT)).path
            self._process = ProviderProcess(schema.program, folder, env, folder, "5,6")
            cleanup.callback(self._process.stop)
            self._configure(schema.configuration(settings))
            self._cleanup = cleanup.pop_all()

    def close(self) -> None:
        self._cleanup.close()

    def read(self, instance: Instance) -> tuple[Values, Values | None]:
        """What the state records, in this provider's form, and what is live. None if it is gone."""
        name = instance.type.encode()
        stored = messages.RawState(json=json.dumps(instance.attributes).encode())
        upgrade = messages.UpgradeRequest(
            type_name=name, version=instance.schema_version, state=stored.SerializeToString()
        )
        before = self._call("UpgradeResourceState", upgrade, messages.ValueReply).value
        private = base64.b64decode(instance.private)
        read = messages.ReadRequest(type_name=name, state=before, private=private)
        after = self._call("ReadResource", read, messages.ValueReply).value
        recorded = self._values(instance.type, before)
        if recorded is None:
            raise ProviderError("the provider could not upgrade what the state records")
        return recorded, recorded if after == before else self._values(instance.type, after)

    def _configure(self, configuration: Values) -> None:
        value = messages.DynamicValue(msgpack=msgpack.packb(configuration)).SerializeToString()
        # An engine validates first, and some providers only then know which arguments are missing.
        self._call(
            "PrepareProviderConfig", messages.PrepareRequest(value=value), messages.ValueReply
        )
        request = messages.ConfigureRequest(engine_version=_ENGINE_VERSION, config=value)
        self._call("Configure", request, messages.ConfigureReply)

    def _values(self, resource_type: str, value: bytes) -> Values | None:
        packed = messages.DynamicValue.FromString(value).msgpack
        if not packed:
            raise ProviderError("the provider answered with no value")
        return self._schema.of(resource_type).decode(msgpack.unpackb(packed))

    def _call(self, name: str, request: Any, reply_class: Any) -> Any:
        try:
            answer = self._process.ask(name, request.SerializeToString(), _SECONDS_TO_ANSWER)
        except OSError as error:
            raise ProviderError(str(error)) from None
        except grpc.RpcError as error:
            if error.code() is grpc.StatusCode.UNAVAILABLE:
                raise ProviderCrashedError("the provider crashed") from None
            raise ProviderError(f"the provider did not answer ({error.code().name})") from None
        reply = reply_class.FromString(answer)
        for diagnostic in map(messages.Diagnostic.FromString, reply.diagnostics):
            if diagnostic.severity == _ERROR:
                said = b": ".join(filter(None, (diagnostic.summary, diagnostic.detail)))
                raise ProviderError(" ".join(said.decode(errors="replace").split()))
        return reply
