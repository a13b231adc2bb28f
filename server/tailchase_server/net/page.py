"""The browser client's files, as HTTP responses."""

import gzip
import hashlib
import json
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from tailchase_server.net.origins import origin_of

_HTML = "text/html; charset=utf-8"
_SCRIPT = "text/javascript; charset=utf-8"
_SVG = "image/svg+xml"
_TEXT = "text/plain; charset=utf-8"
# Not `mimetypes`, whose answers vary with the system and the version of Python.
_CONTENT_TYPES = {
    ".html": _HTML,
    ".js": _SCRIPT,
    ".mjs": _SCRIPT,
    ".css": "text/css; charset=utf-8",
    ".json": "application/json",
    ".map": "application/json",
    ".webmanifest": "application/manifest+json",
    ".svg": _SVG,
    ".png": "image/png",
    ".ico": "image/x-icon",
    ".woff2": "font/woff2",
}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
    "manifest-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "connect-src 'self'"
)
# A weight of zero turns a coding down.
_ACCEPTS_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))", re.IGNORECASE)


class File(NamedTuple):
    content_type: str
    etag: str
    plain: bytes
    gzipped: bytes


@cache
def read_files(folder: Path) -> Mapping[str, File]:
    """Every file under the folder, by the path at which it is served."""
    files = {}
    for path in filter(Path.is_file, folder.rglob("*")):
        data = path.read_bytes()
        # It is weak because both encodings share it.
        etag = f'W/"{hashlib.sha256(data).hexdigest()[:16]}"'
        file = File(_CONTENT_TYPES.get(path.suffix, _TEXT), etag, data, gzip.compress(data))
        files[f"/{path.relative_to(folder).as_posix()}"] = file
    return files


class Page:
    """Serves the browser client from memory, so no request can reach the disk.

    Browsers must check each file again before they use it, so that they never mix two releases.
    """

    def __init__(self, folder: Path, nodes: Callable[[], Iterable[str]]) -> None:
        self._files, self._nodes = read_files(folder), nodes

    def answer(self, request: Request, refusal: str = "") -> Response:
        """With a `refusal`, each script is replaced by one that shows those words.

        A browser hides from a page why its websocket was refused. And behind a proxy, the first
        request to say where the page was loaded from is that for a script.
        """
        path = unquote(request.path.partition("?")[0])
        file = self._files.get("/index.html" if path == "/" else path)
        if request.method not in ("GET", "HEAD"):
            response = _response(HTTPStatus.METHOD_NOT_ALLOWED, _TEXT, b"Only GET is served.\n")
            response.headers["Allow"] = "GET, HEAD"
        elif file is None:
            response = _response(HTTPStatus.NOT_FOUND, _TEXT, b"There is no such page here.\n")
        elif refusal and file.content_type == _SCRIPT:
            script = f"document.body.textContent = {json.dumps(refusal)};\n"
            response = _response(HTTPStatus.OK, _SCRIPT, script.encode())
        else:
            response = self._serve(file, request.headers)
        if request.method == "HEAD" or response.status_code == HTTPStatus.NOT_MODIFIED:
            response.body = b""
        return response

    def _serve(self, file: File, asked: Headers) -> Response:
        accepted = _ACCEPTS_GZIP.search(",".join(asked.get_all("Accept-Encoding")))
        zipped = accepted and len(file.gzipped) < len(file.plain)
        known = any(file.etag.removeprefix("W/") in tags for tags in asked.get_all("If-None-Match"))
        status = HTTPStatus.NOT_MODIFIED if known else HTTPStatus.OK
        response = _response(status, file.content_type, file.gzipped if zipped else file.plain)
        response.headers.update({"ETag": file.etag, "Vary": "Accept-Encoding"})
        if zipped:
            response.headers["Content-Encoding"] = "gzip"
        # A policy binds only documents. On every file, it would add a tenth to the download.
        if file.content_type in (_HTML, _SVG):
            nodes = map(origin_of, self._nodes())
            response.headers["Content-Security-Policy"] = " ".join([_POLICY, *nodes])
            response.headers["Referrer-Policy"] = "same-origin"
        return response


def _response(status: HTTPStatus, content_type: str, body: bytes) -> Response:
    headers = {
        "Content-Type": content_type,
        "Content-Length": str(len(body)),
        "Cache-Control": "no-cache",
        "X-Content-Type-Options": "nosniff",
        "Connection": "close",
    }
    return Response(status, status.phrase, Headers(headers), body)
