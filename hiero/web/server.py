"""The application and its socket. Every request passes the same checks, and no log holds any of its text."""

import logging
import socket
import sys
import traceback
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from hiero.core.errors import HieroError, InputError
from hiero.explanation.as_html import style
from hiero.web import libretranslate, workbench
from hiero.web.fields import Fields
from hiero.web.refusal import Refusal
from hiero.web.service import Endpoint, Service

_STATIC = Path(__file__).with_name("static")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_SPARE_CONNECTIONS = 512  # beyond the queue's length, for those that are idle or still sending
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


async def _answer(service: Service, endpoint: Endpoint, request: Request) -> Response:
    fields = await Fields.read(request)
    if endpoint.needs_key:
        service.access.check_key(request, fields.text("api_key", ""))
    return JSONResponse(await endpoint.answer(service, fields))


async def _send_file(content: str, kind: str, request: Request) -> Response:
    return Response(content, media_type=kind)


def _route(service: Service, method: str, path: str, handler: Callable[[Request], Awaitable[Response]]) -> Route:
    async def guarded(request: Request) -> Response:
        try:
            service.access.check_site(request)
            response = await handler(request)
        except ClientDisconnect:
            return Response(status_code=400)
        except Refusal as refusal:
            response = refusal.response()
        except (InputError, OSError) as error:  # about the model's files, whose paths are not for clients
            print(f"error: {error}", file=sys.stderr)
            response = Refusal(500, "The server cannot read or change its model. Its log has the cause.").response()
        except HieroError as error:
            response = Refusal(400, str(error)).response()
        except Exception as error:  # its message could quote the text, so only its kind and place are logged
            print(*traceback.format_tb(error.__traceback__), type(error).__name__, sep="", file=sys.stderr)
            response = Refusal(500, f"The server failed ({type(error).__name__}). Its log has the place.").response()
        if response.status_code >= 400:
            print(f"{method} {path}: {response.status_code}", file=sys.stderr)
        response.headers.update(_HEADERS)
        return response

    return Route(path, guarded, methods=[method])


def _no_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    message = f"{error.detail}. Use POST /translate or GET /languages."
    return JSONResponse({"error": message}, error.status_code, {**_HEADERS, **(error.headers or {})})


def application(service: Service) -> Starlette:
    files = {path.name: path.read_text("utf-8") for path in _STATIC.iterdir() if path.suffix in _TYPES}
    routes = [
        _route(service, endpoint.method, endpoint.path, partial(_answer, service, endpoint))
        for endpoint in (*libretranslate.ENDPOINTS, *workbench.ENDPOINTS)
    ]
    for name, content in (files | {"explanation.css": style()}).items():
        sender = partial(_send_file, content, _TYPES[Path(name).suffix])
        routes.append(_route(service, "GET", "/" + name.removeprefix("index.html"), sender))
    app = Starlette(routes=routes, exception_handlers={HTTPException: _no_route})
    app.router.redirect_slashes = False
    return app


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = (error.strerror or "").partition(" (while")[0]
        raise HieroError(f"Cannot listen on {host} port {port}: {reason}. Choose another --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # or each answer's body waits 40 ms for an ACK
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def serve(service: Service, listener: socket.socket) -> None:
    """Until the process is told to stop."""
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # it quotes what it cannot parse
    config = uvicorn.Config(
        application(service),
        http="h11",  # the parser that limits the size of headers
        ws="none",
        lifespan="off",
        log_level="warning",
        access_log=False,  # a query string may hold text or the key
        proxy_headers=False,
        server_header=False,
        limit_concurrency=service.workers.queue + _SPARE_CONNECTIONS,
        timeout_graceful_shutdown=5,
    )
    uvicorn.Server(config).run([listener])
