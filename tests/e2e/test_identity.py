"""What the real client tells a server, honest or not, about who it is."""

import hmac
import secrets
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from websockets.asyncio.server import serve

from tailchase_client.net.session import Session
from tailchase_shared.errors import TailchaseError
from tailchase_shared.files import data_folder
from tailchase_shared.net.handshake import Login
from tailchase_shared.net.identity import KEY_FILE, secret_for
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.address import parse_address
from tailchase_shared.protocol.codec import decode_from_client, encode
from tailchase_shared.protocol.sites import CHALLENGE_HEADER, PROOF_HEADER, Signer, node_url

SITE_KEY, OTHER_KEY = secrets.token_bytes(32), secrets.token_bytes(32)
HOME = parse_address("localhost")


class Pretender:
    """A server that says what it is told to, and keeps every secret that it is given."""

    def __init__(self, key):
        self.secrets, self.redirect, self.moved_to = [], None, None
        self.paths = []
        self.prove = lambda challenge: key and Signer(key, self.url).prove(challenge)

    def answer(self, line, request, response):
        self.paths.append(request.path)
        if self.moved_to:
            response = line.respond(HTTPStatus.FOUND, "")
            response.headers["Location"] = self.moved_to
        elif proof := self.prove(request.headers[CHALLENGE_HEADER]):
            response.headers[PROOF_HEADER] = proof
        return response

    async def talk(self, line):
        async for message in line:
            match decode_from_client(message):
                case m.Hello(secret=secret):
                    self.secrets.append(secret)
                    await line.send(encode(m.Welcome(1, "ada", ())))
                case m.Browse():
                    answer = m.Redirect(self.redirect) if self.redirect else m.Rooms((), 0)
                    await line.send(encode(answer))


@pytest.fixture
def start(net):
    async def pretender(key=None):
        one = Pretender(key)
        serving = serve(one.talk, "127.0.0.1", 0, process_response=one.answer)
        server = await net.stack.enter_async_context(serving)
        one.url = f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        return one

    return pretender


async def visit(server):
    session = await Session(Login(parse_address(server.url), "ada")).open()
    try:
        await session.ask(m.Browse(), m.Rooms)
    finally:
        await session.close()


async def test_one_secret_for_a_whole_site_and_another_for_everyone_else(start):
    servers = [await start(key) for key in (SITE_KEY, SITE_KEY, OTHER_KEY, None, None)]
    for server in servers:
        await visit(server)
    assert servers[0].secrets == servers[1].secrets
    assert len({server.secrets[0] for server in servers}) == 4


async def test_a_relayed_proof_takes_the_player_to_the_real_node(start):
    real, relay = await start(SITE_KEY), await start()
    await visit(real)
    relay.prove = real.prove
    await visit(relay)
    relay.moved_to = real.url
    await visit(relay)
    assert relay.secrets == []
    assert real.secrets == 3 * real.secrets[:1]


async def test_a_relay_that_hides_the_proof_gets_only_its_own_secret(start):
    real, relay = await start(SITE_KEY), await start()
    await visit(real)
    await visit(relay)
    assert relay.secrets != real.secrets


@pytest.mark.parametrize("trick", ["own address", "own signature", "old proof", "nonsense"])
async def test_a_false_claim_to_a_site_gets_nothing(start, trick):
    real, liar = await start(SITE_KEY), await start()
    own, site = Signer(OTHER_KEY, liar.url), real.prove("").split()[0]
    liar.prove = {
        "own address": lambda challenge: real.prove(challenge).replace(real.url, liar.url),
        "own signature": lambda challenge: f"{site} {own.prove(challenge).split(' ', 1)[1]}",
        # As if the site had once had a node at this address.
        "old proof": lambda challenge: Signer(SITE_KEY, liar.url).prove("an earlier challenge"),
        "nonsense": lambda challenge: "00 zz",
    }[trick]
    with pytest.raises(TailchaseError, match="cannot prove"):
        await visit(liar)
    assert liar.secrets == real.secrets == []


@pytest.mark.parametrize("key", [OTHER_KEY, None], ids=["from a site", "from a single server"])
@pytest.mark.parametrize("target_key", [SITE_KEY, None], ids=["to a site", "to a single server"])
async def test_a_redirect_never_leaves_the_site(start, key, target_key):
    hostile, target = await start(key), await start(target_key)
    hostile.redirect = target.url
    with pytest.raises(TailchaseError, match="site"):
        await visit(hostile)
    hostile.prove = Signer(OTHER_KEY, target.url).prove
    with pytest.raises(TailchaseError, match="not a node of the same site"):
        await visit(hostile)
    assert target.secrets == []


async def test_redirects_end_and_stay_encrypted(start):
    node = await start(SITE_KEY)
    node.redirect = node.url
    with pytest.raises(TailchaseError, match="keeps sending you"):
        await visit(node)
    with pytest.raises(TailchaseError, match="not encrypted"):
        Login(parse_address("wss://one.example"), "ada").at("ws://two.example")


def test_a_nodes_address_has_a_normal_form():
    assert node_url(" WSS://One.Example/snake/ ") == "wss://one.example:443/snake/"
    assert node_url("wss://one.example/") == "wss://one.example:443"
    assert node_url("ws://[::1]:9") == "ws://[::1]:9"
    for wrong in ("one.example", "ws://", "ws://a:0", "ws://a:b", "ws://u:hunter2@a", "ws://a/b c"):
        with pytest.raises(TailchaseError, match=r"^A node's address looks like [^@]*$"):
            node_url(wrong)


async def test_a_final_slash_is_dialled_and_the_secret_is_that_of_the_first_release(start):
    server = await start()
    bare = server.url = f"{server.url}/snake"
    await visit(server)
    server.url += "/"
    await visit(server)
    assert server.paths == ["/snake", "/snake/"]
    key = bytes.fromhex((data_folder() / KEY_FILE).read_text())
    assert server.secrets == 2 * [hmac.digest(key, f"address {bare}".encode(), "sha256")]


@pytest.mark.parametrize("published", ["/snake", "/snake/"])
async def test_a_node_under_a_path_proves_its_site_with_or_without_the_slash(start, published):
    front, node = await start(), await start()
    front.prove = node.prove = Signer(SITE_KEY, node.url + published).prove
    await visit(front)
    node.url += "/snake/"
    await visit(node)
    assert node.paths == [published, "/snake/"]
    assert len(set(node.secrets)) == 1


def test_a_proof_is_signed_without_the_final_slash_as_released_clients_expect():
    site, signature, url = Signer(SITE_KEY, "wss://one.example:443/snake/").prove("c").split()
    assert url == "wss://one.example:443/snake/"
    statement = b"tailchase node\nwss://one.example:443/snake\nc"
    Ed25519PublicKey.from_public_bytes(bytes.fromhex(site)).verify(
        bytes.fromhex(signature), statement
    )


def test_a_nodes_address_is_one_that_clients_can_dial():
    assert parse_address(node_url("https://one.example:443")).url == "wss://one.example:443"
    for wrong in ("ftp://one.example:21", "//one.example:80", "ws://[v1.a[v1.a]"):
        with pytest.raises(TailchaseError, match="A node's address looks like"):
            node_url(wrong)


def test_the_key_is_made_once_and_moves_to_another_computer(monkeypatch, tmp_path):
    with ThreadPoolExecutor(8) as threads:
        (secret,) = set(threads.map(secret_for, [HOME] * 8, [None] * 8))
    assert secret == secret_for(parse_address("127.0.0.1"), None)
    assert [path.name for path in data_folder().iterdir()] == [KEY_FILE]
    key = (data_folder() / KEY_FILE).read_text()
    monkeypatch.setenv("TAILCHASE_HOME", str(tmp_path))
    (tmp_path / KEY_FILE).write_text(f" {key.upper()}\r\n", "utf-16")
    assert secret_for(HOME, None) == secret


def test_secrets_never_change_and_a_damaged_key_is_kept():
    data_folder().mkdir()
    path = data_folder() / KEY_FILE
    path.write_text("00" * 32)
    assert [secret_for(HOME, site).hex()[:8] for site in (None, bytes(32))] == [
        "4aaae94e",
        "3cce3645",
    ]
    for damaged in ("", "00" * 31, "snake"):
        path.write_text(damaged)
        with pytest.raises(TailchaseError, match="damaged"):
            secret_for(HOME, None)
        assert path.read_text() == damaged
