"""The server's HTTP routes."""

import logging
from collections.abc import Callable
from http import HTTPStatus

from prometheus_client import generate_latest
from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from tailchase_server import metrics
from tailchase_server.net.admission import Admission
from tailchase_server.net.connection import ClientConnection
from tailchase_server.net.origins import Origins, origin_of
from tailchase_server.net.page import Page
from tailchase_shared.protocol.messages import Reason, RefusedError
from tailchase_shared.token_bucket import TokenBucket

log = logging.getLogger(__name__)

_HINT = "This is a Tailchase server. Join it with: tailchase --server ADDRESS\n"
_ORIGIN_WARNINGS_PER_SECOND = 1 / 60


class Routes:
    """Answers /healthz, /metrics and the page's files. A websocket may open on any other path,
    the page's own included."""

    def __init__(
        self,
        admission: Admission,
        origins: Origins,
        page: Page | None,
        draining: Callable[[], bool],
        storage_problems: Callable[[], list[str]],
    ) -> None:
        self._admission, self._origins, self._page = admission, origins, page
        self._draining, self._storage_problems = draining, storage_problems
        self._origin_warnings = TokenBucket(_ORIGIN_WARNINGS_PER_SECOND, 1)

    def answer(self, connection: ClientConnection, request: Request) -> Response | None:
        """The response, or None to let the websocket open."""
        forwarded = request.headers.get_all("X-Forwarded-For")
        connection.address = self._admission.proxies.client_address(connection.peer, forwarded)
        try:
            return self._route(connection, request)
        except RefusedError as refusal:
            metrics.REFUSALS.labels(refusal.code).inc()
            log.debug("Refused %s: %s", connection.address, refusal)
            too_fast = refusal.code == Reason.TOO_FAST
            status = HTTPStatus.TOO_MANY_REQUESTS if too_fast else HTTPStatus.FORBIDDEN
            return connection.respond(status, f"{refusal}\n")

    def _route(self, connection: ClientConnection, request: Request) -> Response | None:
        headers, path = request.headers, request.path.partition("?")[0]
        # A health check must get through, however busy its address is.
        if path == "/healthz":
            return connection.respond(*self._health())
        # A proxy may drop Upgrade but passes this key on, and its clients must get their 426.
        if self._page is not None and path != "/metrics" and "Sec-WebSocket-Key" not in headers:
            self._admission.check_file(connection)
            # Some browsers name a script's page only in Referer. A document's is any link to it.
            named_in = "Referer" if "Origin" not in headers and path.endswith("js") else "Origin"
            return self._page.answer(request, self._origin_refusal(headers, named_in))
        self._admission.check_request(connection)
        if refusal := self._origin_refusal(headers, "Origin"):
            raise RefusedError(Reason.ORIGIN, refusal)
        if path == "/metrics":
            return connection.respond(HTTPStatus.OK, generate_latest().decode())
        if "Upgrade" not in headers:
            return connection.respond(HTTPStatus.UPGRADE_REQUIRED, _HINT)
        return None

    def _origin_refusal(self, headers: Headers, named_in: str) -> str:
        """Why the page that this header names may not play here, or nothing if it may."""
        host = ",".join(headers.get_all("Host"))
        refused = [one for one in headers.get_all(named_in) if not self._origins.admits(one, host)]
        if not refused:
            return ""
        words = "This web origin is not allowed here."
        if origin := origin_of(refused[0]):
            words += f" The server's host can admit it with --allow-origin {origin}"
            if self._origin_warnings.take():
                log.warning("Refused a page. If it is yours, add --allow-origin %s", origin)
        return words

    def _health(self) -> tuple[HTTPStatus, str]:
        # Trouble with storage leaves the status alone. An orchestrator would restart the server or
        # turn its players away, on every node at once, and neither would mend the database.
        problems = self._storage_problems()
        if self._draining():
            status, state = HTTPStatus.SERVICE_UNAVAILABLE, "draining"
        else:
            status, state = HTTPStatus.OK, "degraded" if problems else "ok"
        return status, "\n".join([state, *problems, ""])
