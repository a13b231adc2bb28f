"""Clients' places in rooms, and the ways back to them."""

from tailchase_server.play.client import Client, Interruption
from tailchase_server.play.tokens import new_token, token_hash
from tailchase_server.room.room import Room
from tailchase_server.room.saving import Place
from tailchase_server.room.seats import Member


class Places:
    """Finds the client that a token belongs to. It goes by hashes, which is all that is saved."""

    def __init__(self) -> None:
        self._clients: dict[bytes, Client] = {}

    def find(self, token: str | None) -> Client | None:
        return self._clients.get(token_hash(token)) if token else None

    def give(self, client: Client, room: Room) -> None:
        client.token = new_token(room.id)
        self._hold(client, room, token_hash(client.token))

    def restore(self, member: Member, room: Room, place: Place, after: Interruption) -> Client:
        """A client with no connection, that holds the place until its own comes back."""
        client = Client(member, None, first_release=place.first_release)
        client.interruption = after
        self._hold(client, room, place.token_hash)
        return client

    def release(self, client: Client) -> None:
        del self._clients[client.token_hash]
        client.room, client.regained_seats = None, 0

    def _hold(self, client: Client, room: Room, hashed: bytes) -> None:
        client.room, client.token_hash = room, hashed
        self._clients[hashed] = client


def is_saved_place_of(held: Client, member: Member) -> bool:
    """Whether someone who has come back without a token may have this place."""
    same = (held.member.name, held.member.identity) == (member.name, member.identity)
    return same and member.identity is not None and not held.token
