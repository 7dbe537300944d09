"""A request's parameters, from JSON, a form or the query string, within the limits of size."""

import asyncio
import json
import re
from collections.abc import AsyncGenerator
from typing import Any, Self
from urllib.parse import parse_qsl

from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from hiero.web.refusal import Refusal

MAX_BYTES = 1 << 20
MAX_CHARACTERS = 50_000
MAX_LINES = 2_000
_READING_SECONDS = 30
_SURROGATE = re.compile("[\ud800-\udfff]")


async def _read_body(request: Request) -> bytes:
    too_large = Refusal(413, f"The request has more than {MAX_BYTES:,} bytes. Send the text in parts.")
    if int(request.headers.get("content-length", 0)) > MAX_BYTES:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(_READING_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BYTES:
                    raise too_large
    except TimeoutError:
        raise Refusal(408, f"The request did not arrive within {_READING_SECONDS} seconds.") from None
    return bytes(body)


async def _multipart_pairs(request: Request, body: bytes) -> list[tuple[str, Any]]:
    async def stream() -> AsyncGenerator[bytes]:
        yield body

    body.decode()  # the parser would read other bytes as Latin-1
    return (await MultiPartParser(request.headers, stream(), max_files=0).parse()).multi_items()


def _form_pairs(encoded: bytes) -> list[tuple[str, Any]]:
    # Starlette's own parser garbles the raw UTF-8 that `curl -d` sends.
    return parse_qsl(encoded.decode(), keep_blank_values=True, errors="strict")


def _gathered(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A name that is repeated gives a list."""
    lists: dict[str, list[Any]] = {}
    for name, value in pairs:
        lists.setdefault(name, []).append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in lists.items()}


class Fields:
    def __init__(self, values: dict[str, Any]) -> None:
        self._values = {name: value for name, value in values.items() if value is not None}

    @classmethod
    async def read(cls, request: Request) -> Self:
        body = await _read_body(request)
        kind = request.headers.get("content-type", "").lower()
        try:
            if body and kind.startswith("application/json"):
                values = json.loads(body)
            else:
                is_multipart = kind.startswith("multipart/form-data")
                values = _gathered(await _multipart_pairs(request, body) if is_multipart else _form_pairs(body))
            return cls(_gathered(_form_pairs(request.scope["query_string"])) | values)
        except UnicodeError:
            raise Refusal(400, "The request is not in UTF-8.") from None
        except (ValueError, TypeError, RecursionError, MultiPartException):
            raise Refusal(400, "The request is neither a JSON object nor a form without files.") from None

    def is_list(self, name: str) -> bool:
        return isinstance(self._values.get(name), list)

    def texts(self, name: str, longest: int = MAX_CHARACTERS) -> list[str]:
        """One string or a list of them, of at most `longest` characters in all."""
        if name not in self._values:
            raise Refusal(400, f"The parameter {name} is missing.")
        texts = self._values[name] if self.is_list(name) else [self._values[name]]
        if not all(isinstance(text, str) and not _SURROGATE.search(text) for text in texts):
            raise Refusal(400, f"The parameter {name} must be text.")
        if (size := sum(map(len, texts))) > longest:
            raise Refusal(413, f"The text has {size:,} characters, and the limit is {longest:,}. Send it in parts.")
        if (lines := sum(text.count("\n") + 1 for text in texts)) > MAX_LINES:
            raise Refusal(413, f"The text has {lines:,} lines, and the limit is {MAX_LINES:,}. Send it in parts.")
        return texts

    def text(self, name: str, default: str | None = None, longest: int = MAX_CHARACTERS) -> str:
        if self.is_list(name):
            raise Refusal(400, f"The parameter {name} must be given once.")
        return default if default is not None and name not in self._values else self.texts(name, longest)[0]

    def number(self, name: str, largest: int) -> int:
        """0 if it is not given."""
        written = str(self._values.get(name) or 0)
        if not re.fullmatch("[0-9]{1,18}", written) or int(written) > largest:
            raise Refusal(400, f"The parameter {name} must be a whole number from 0 to {largest:,}.")
        return int(written)
