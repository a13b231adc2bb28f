"""The host's orders: who may give them, and what follows one."""

import hmac
import logging
from collections.abc import Collection
from typing import Protocol

from tailchase_server.ladder.key import UNGUESSABLE_LENGTH
from tailchase_server.ladder.records import Records
from tailchase_server.store.results import LadderRefusedError, StoreError
from tailchase_shared.errors import TailchaseError
from tailchase_shared.protocol.ladder import Action, Order, OrderResult
from tailchase_shared.protocol.names import clean_name
from tailchase_shared.token_bucket import TokenBucket

log = logging.getLogger(__name__)

# Wrong keys, from all addresses together.
GUESSES_PER_SECOND = 0.2
GUESS_BURST = 10
_ABOUT_A_BOT = (Action.REMOVE, Action.RESTORE, Action.RENAME, Action.RELEASE)
_UNCONFIRMED = (
    "The database did not confirm the order, though it may yet carry it out. "
    "Look at the standings before you give it again."
)


class RunningLadder(Protocol):
    async def follow(self, action: Action, names: Collection[str], new_name: str) -> None:
        """The database has carried out this order, on the entry with these keys of names."""

    async def reload(self) -> None:
        """Come into line with the database, whatever it holds, now or once that can be done."""


class Orders:
    """Carries out the orders that come with the host's key, and logs them."""

    def __init__(self, records: Records, key: str, ladder: RunningLadder) -> None:
        self._records, self._key, self._ladder = records, key, ladder
        self._guesses = TokenBucket(GUESSES_PER_SECOND, GUESS_BURST)

    async def obey(self, order: Order, address: str) -> OrderResult:
        try:
            self._check_key(order.key, address)
            action, name, new_name = _checked(order)
            done = await self._records.obey(action, name, new_name)
        except StoreError as error:
            log.warning("An order for the ladder was not confirmed. %s", error)
            await self._ladder.reload()
            return OrderResult(False, _UNCONFIRMED)
        except TailchaseError as error:
            return OrderResult(False, str(error))
        log.info("Order from %s: %s", address, done.text)
        await self._ladder.follow(action, done.names, new_name)
        return OrderResult(True, done.text)

    def _check_key(self, given: str, address: str) -> None:
        is_right = hmac.compare_digest(given.encode(), self._key.encode())
        # Where guessing is hopeless, it must not be a way to lock the host out.
        if is_right and len(self._key) >= UNGUESSABLE_LENGTH:
            return
        if not self._guesses.has():
            raise LadderRefusedError("There have been too many wrong keys. Wait a moment.")
        if not is_right:
            self._guesses.take()
            log.warning("An order for the ladder came from %s with a wrong key.", address)
            raise LadderRefusedError("That is not this ladder's key.")


def _checked(order: Order) -> tuple[Action, str, str]:
    """Its action, name and new name. Raises TailchaseError."""
    try:
        action = Action(order.action)
    except ValueError:
        raise LadderRefusedError("This server does not know that order. Upgrade it.") from None
    name = clean_name(order.name) if action in _ABOUT_A_BOT else ""
    return action, name, clean_name(order.new_name) if action is Action.RENAME else ""
