"""How a node proves which site it belongs to. docs/internals/sites.md gives the argument.

A site is named by an Ed25519 public key. In the websocket handshake the client sends a challenge,
and the node signs it together with its own address.
"""

from typing import NamedTuple
from urllib.parse import urlsplit

from tailchase_shared.errors import TailchaseError

CHALLENGE_HEADER = "Tailchase-Challenge"
PROOF_HEADER = "Tailchase-Site"
_DEFAULT_PORTS = {"ws": 80, "http": 80, "wss": 443, "https": 443}


class Proof(NamedTuple):
    """The site with this public key says that `url` is one of its nodes."""

    site: bytes
    url: str

    def is_for(self, url: str) -> bool:
        return identity_url(node_url(url)) == identity_url(self.url)


def url_path(path: str) -> str:
    """A path as it is dialled. To a proxy, /snake/ and /snake are different places."""
    return path if path.strip("/") else ""


def identity_url(url: str) -> str:
    """The URL as it is signed and as secrets are made for it, where a final slash has no say."""
    return url.rstrip("/")


def node_url(text: str) -> str:
    """A websocket URL in its normal form. Raises TailchaseError, without repeating the text."""
    try:
        parts = urlsplit(text.strip())
        host = (parts.hostname or "").encode("idna").decode()
        usual = _DEFAULT_PORTS[parts.scheme]
        port = usual if parts.port is None else parts.port
    except (ValueError, KeyError):
        host = ""
    named = host and "[" not in host
    if named and port and "@" not in parts.netloc and not parts.query and not parts.fragment:
        host = f"[{host}]" if ":" in host else host
        url = f"{parts.scheme}://{host}:{port}{url_path(parts.path)}"
        if url.isascii() and url.isprintable() and " " not in url:
            return url
    raise TailchaseError("A node's address looks like wss://HOST or ws://HOST:PORT.")


class Signer:
    """Answers clients' challenges for one node. A proof holds for that challenge and that
    node's address alone."""

    def __init__(self, private_key: bytes, url: str) -> None:
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

        self._key, self._url = Ed25519PrivateKey.from_private_bytes(private_key), url
        self._site = self._key.public_key().public_bytes_raw()

    def prove(self, challenge: str) -> str:
        """The value of the proof header."""
        signature = self._key.sign(_statement(challenge, self._url))
        return f"{self._site.hex()} {signature.hex()} {self._url}"


def check_proof(header: str, challenge: str) -> Proof:
    """Raises TailchaseError unless the header is a signed answer to this challenge."""
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    try:
        site, signature, spelled = header.split(" ")
        url = node_url(spelled)
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(site))
        key.verify(bytes.fromhex(signature), _statement(challenge, url))
    except (ValueError, InvalidSignature):
        raise TailchaseError(
            "The server claims to be part of a site and cannot prove it."
        ) from None
    return Proof(key.public_bytes_raw(), url)


def _statement(challenge: str, url: str) -> bytes:
    # The challenge comes last, so that whoever chooses it cannot make it read as an address.
    return f"tailchase node\n{identity_url(url)}\n{challenge}".encode(errors="replace")
