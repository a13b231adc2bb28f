"""The server's HTTP routes."""

import logging
from collections.abc import Callable
from http import HTTPStatus

from prometheus_client import generate_latest
from websockets.http11 import Request, Response

from tailchase_server import metrics
from tailchase_server.net.admission import Admission
from tailchase_server.net.connection import ClientConnection
from tailchase_shared.protocol.messages import Reason, RefusedError

log = logging.getLogger(__name__)

_HINT = "This is a Tailchase server. Join it with: tailchase --server ADDRESS\n"


class Routes:
    """Answers /healthz and /metrics, and lets any other path open a websocket."""

    def __init__(
        self,
        admission: Admission,
        draining: Callable[[], bool],
        storage_problems: Callable[[], list[str]],
    ) -> None:
        self._admission, self._draining = admission, draining
        self._storage_problems = storage_problems

    def answer(self, connection: ClientConnection, request: Request) -> Response | None:
        """The response, or None to let the websocket open."""
        headers, path = request.headers, request.path.partition("?")[0]
        forwarded = headers.get_all("X-Forwarded-For")
        connection.address = self._admission.proxies.client_address(connection.peer, forwarded)
        # A health check must get through, however busy its address is.
        if path == "/healthz":
            return connection.respond(*self._health())
        try:
            self._admission.check_request(connection.address, headers.get_all("Origin"))
        except RefusedError as refusal:
            metrics.REFUSALS.labels(refusal.code).inc()
            log.debug("Refused %s: %s", connection.address, refusal)
            too_fast = refusal.code == Reason.TOO_FAST
            status = HTTPStatus.TOO_MANY_REQUESTS if too_fast else HTTPStatus.FORBIDDEN
            return connection.respond(status, f"{refusal}\n")
        if path == "/metrics":
            return connection.respond(HTTPStatus.OK, generate_latest().decode())
        if "Upgrade" not in headers:
            return connection.respond(HTTPStatus.UPGRADE_REQUIRED, _HINT)
        return None

    def _health(self) -> tuple[HTTPStatus, str]:
        # Trouble with storage leaves the status alone. An orchestrator would restart the server or
        # turn its players away, on every node at once, and neither would mend the database.
        problems = self._storage_problems()
        if self._draining():
            status, state = HTTPStatus.SERVICE_UNAVAILABLE, "draining"
        else:
            status, state = HTTPStatus.OK, "degraded" if problems else "ok"
        return status, "\n".join([state, *problems, ""])
