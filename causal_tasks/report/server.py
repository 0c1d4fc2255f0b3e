"""The HTTP view of a store: an index, and the files of finished runs, behind a password."""

import base64
import errno
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from threading import Thread

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from causal_tasks.errors import InputError, ServiceError
from causal_tasks.report.listing import render_listing
from causal_tasks.store import Store

_HEALTH = "/_health"  # no data set's folder starts like this
_MEDIA_TYPES = {".html": "text/html", ".json": "application/json", ".csv": "text/csv"}
_HEADERS = {
    "Cache-Control": "no-store",
    # A report's own policy narrows this to its one script and style.
    "Content-Security-Policy": "default-src 'none'; script-src 'unsafe-inline'; "
    "style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def create_view(store: Store, credentials: str) -> Starlette:
    """The application. It only reads, and all but its health check need `user:password`."""
    expected = b"Basic " + base64.b64encode(credentials.encode())

    async def guard(request: Request, call_next: RequestResponseEndpoint) -> Response:
        given = request.headers.get("Authorization", "").encode()
        if request.scope["path"] == _HEALTH or secrets.compare_digest(given, expected):
            response = await call_next(request)
        else:
            challenge = {"WWW-Authenticate": 'Basic realm="causal reports"'}
            response = PlainTextResponse("The reports need the service's password.", 401, challenge)
        response.headers.update(_HEADERS)
        return response

    def index(request: Request) -> Response:
        if (dataset := request.query_params.get("dataset")) is None:
            runs = store.latest_runs()
        elif not (runs := store.runs(dataset)):
            raise HTTPException(404, "No data set of that name has a finished run.")
        return HTMLResponse(render_listing(runs, dataset))

    def file(request: Request) -> Response:
        path = request.path_params["path"]
        if (content := store.read_file(path)) is None:
            raise HTTPException(404, "No finished run has such a file.")
        media_type = _MEDIA_TYPES.get(PurePosixPath(path).suffix, "application/octet-stream")
        return Response(content, media_type=media_type)

    return Starlette(
        routes=[
            Route("/", index),
            Route(_HEALTH, PlainTextResponse("ok")),
            Route("/{path:path}", file),
        ],
        middleware=[Middleware(BaseHTTPMiddleware, guard)],
        exception_handlers={ServiceError: _unavailable, InputError: _unavailable},
    )


def listen(host: str, port: int, option: str) -> socket.socket:
    """A listening socket, or one plain message naming the command's `option` for the port."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use. Stop what is using it, or choose another with {option}."
            ) from None
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None


@contextmanager
def serving(store: Store, credentials: str, listener: socket.socket) -> Iterator[Thread]:
    """Serve the view from a thread during the block."""
    view = create_view(store, credentials)
    server = uvicorn.Server(
        uvicorn.Config(view, log_level="error", server_header=False, timeout_graceful_shutdown=1)
    )
    thread = Thread(target=server.run, args=([listener],), name="reports", daemon=True)
    thread.start()
    try:
        yield thread
    finally:
        server.should_exit = True
        thread.join(timeout=3)


def _unavailable(request: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), 503)
