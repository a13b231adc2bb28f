"""A container's health check: exit 0 if the server that these variables describe is serving.

It prints the answer, which the container's engine keeps with the result.
"""

import http.client
import os
import ssl
import sys
from pathlib import Path

from tailchase_server.cli.options import CONFIG_VARIABLE, load_options

_SECONDS = 3


def main() -> None:
    file = os.environ.get(CONFIG_VARIABLE)
    options = load_options({}, os.environ, Path(file) if file else None)
    server = http.client.HTTPConnection("127.0.0.1", options.port, _SECONDS)
    if options.tls_cert:
        # The certificate is for the server's public name, and nothing secret is sent.
        anyone = ssl.create_default_context()
        anyone.check_hostname, anyone.verify_mode = False, ssl.CERT_NONE
        server = http.client.HTTPSConnection(
            "127.0.0.1", options.port, timeout=_SECONDS, context=anyone
        )
    try:
        server.request("GET", "/healthz")
        answer = server.getresponse()
        print(answer.read().decode(errors="replace"), end="")
    except (OSError, http.client.HTTPException) as error:
        sys.exit(f"No answer on port {options.port}: {error}")
    if answer.status != http.HTTPStatus.OK:
        sys.exit(f"The server answered {answer.status}.")


if __name__ == "__main__":
    main()
