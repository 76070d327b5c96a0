"""Cloud Control in front of an emulator, which has none that reads a stack's resources.

The schemas are AWS's own. A resource's properties are whatever the test puts in `live`, and a patch
is applied to them by a JSON Patch library.
"""

import json
from dataclasses import dataclass, field
from xml.sax.saxutils import escape

import jsonpatch

from tests.support.gateway import answer
from tests.support.type_schemas import schema_of, type_names


@dataclass
class CloudControl:
    live: dict = field(default_factory=dict)  # properties, by identifier
    patches: list = field(default_factory=list)
    denied: str = ""  # an action that the caller lacks

    def serve(self, gateway):
        gateway.rules |= {
            "DescribeType": self._describe_type,
            "GetResource": self._get,
            "UpdateResource": self._update,
            "GetResourceRequestStatus": self._status,
        }
        return self

    def _describe_type(self, request):
        name = request.arguments["TypeName"]
        if name not in type_names():
            error = "<Error><Code>TypeNotFoundException</Code><Message>no</Message></Error>"
            return 404, "text/xml", f"<ErrorResponse>{error}</ErrorResponse>".encode()
        schema = f"<Schema>{escape(json.dumps(schema_of(name)))}</Schema>"
        body = f"<DescribeTypeResponse><DescribeTypeResult>{schema}</DescribeTypeResult>"
        return 200, "text/xml", f"{body}</DescribeTypeResponse>".encode()

    def _get(self, request):
        identifier = request.arguments["Identifier"]
        if self.denied:
            message = f"User: scanner is not authorized to perform: {self.denied}"
            return answer({"__type": "AccessDeniedException", "Message": message}, 400)
        if identifier not in self.live:
            return answer({"__type": "ResourceNotFoundException", "Message": "not found"}, 400)
        found = {"Identifier": identifier, "Properties": json.dumps(self.live[identifier])}
        return answer({"TypeName": request.arguments["TypeName"], "ResourceDescription": found})

    def _update(self, request):
        patch = json.loads(request.arguments["PatchDocument"])
        self.patches.append(patch)
        jsonpatch.apply_patch(self.live[request.arguments["Identifier"]], patch, in_place=True)
        return answer({"ProgressEvent": {"RequestToken": "made", "OperationStatus": "IN_PROGRESS"}})

    def _status(self, request):
        return answer({"ProgressEvent": {"OperationStatus": "SUCCESS"}})
