"""The route behind TRUEUP_SERVER: run one of a command's use cases under the token's role.

It is between trueup and itself, so the API's description leaves it out.
"""

import re
import zlib

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ValidationError

from trueup.model.access import Principal
from trueup.model.errors import TrueupError
from trueup.project import Project
from trueup.service import use_cases
from trueup.service.use_cases import ERRORS, LARGEST_PLAN, UseCase
from trueup.store.database import StoreError
from trueup.web.auth import Caller, Here
from trueup.web.limits import LARGEST_BODY, PLAN_UPLOAD

router = APIRouter(include_in_schema=False)

_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")  # PostgreSQL takes none
_GZIP = zlib.MAX_WBITS | 16


@router.post(use_cases.PATH + "/{name}")
async def run_command(request: Request, caller: Caller, project: Here, name: str) -> Response:
    try:
        use_case = await run_in_threadpool(use_cases.named, name)
    except KeyError:
        raise HTTPException(404, "this release of the service has no such command") from None
    body = await _unpacked(request, LARGEST_PLAN if name == PLAN_UPLOAD else LARGEST_BODY)
    return await run_in_threadpool(_run, use_case, project, caller, body)


async def _unpacked(request: Request, most: int) -> bytearray:
    """Unpack the body as it arrives, so that a small upload cannot fill the memory."""
    unpacker = zlib.decompressobj(_GZIP)
    body = bytearray()
    received = 0
    try:
        async for chunk in request.stream():
            received += len(chunk)
            body += unpacker.decompress(chunk, most + 1 - len(body))
            if max(received, len(body)) > most:
                raise HTTPException(413, f"this command takes {most:,} bytes at most")
    except zlib.error:
        raise HTTPException(400, "the body should be JSON, compressed with gzip") from None
    return body


def _run(use_case: UseCase, project: Project, caller: Principal, body: bytearray) -> Response:
    if use_case.name != PLAN_UPLOAD and _NUL.search(body):
        raise HTTPException(400, "an argument may not hold a NUL")
    try:
        arguments = use_case.arguments.model_validate_json(body)
    except ValidationError as error:
        raise RequestValidationError(error.errors(include_input=False)) from None
    first = (project,) if use_case.is_query else (project, caller)
    try:
        result = use_case.function(*first, **dict(arguments))
    except StoreError:
        raise
    except TrueupError as error:
        kind = next(name for name, shape in ERRORS.items() if isinstance(error, shape))
        status = 400 if kind == "error" else 403
        return JSONResponse({"detail": str(error), "error": kind}, status)
    answer = use_case.result.dump_json(result, exclude_defaults=True)
    return Response(answer, media_type="application/json")
