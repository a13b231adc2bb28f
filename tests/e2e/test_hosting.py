"""A host and a guest in real terminals. The guest connects over loopback."""

import re
import signal

import pytest

from tailchase_shared.links import lan_address
from tests.terminal import DOWN, ENTER, Terminal
from tests.wire import is_alive


@pytest.mark.skipif(lan_address() is None, reason="This machine is on no network.")
@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGKILL])
def test_however_the_host_ends_its_guest_is_told_and_nothing_is_left(data_dir, ending):
    with Terminal("--name", "ada") as host:
        host.expect("Play with friends")
        host.press(DOWN * 2, ENTER)
        host.expect("Back")
        host.press(DOWN, ENTER)
        host.expect("Open a game to your network?")
        host.press("y")
        host.expect("Enter create")
        host.press(ENTER)
        port, code = host.until(lambda: re.search(r":(\d+) --room (\w{5})", host.text)).groups()
        with Terminal("watch", "--server", f"127.0.0.1:{port}", "--room", code) as guest:
            host.expect("Watching: 1")
            guest.expect("Waiting for players")
            children = host.children()
            host.process.send_signal(ending)
            guest.expect("ada has stopped hosting.")
            host.until(lambda: not any(map(is_alive, children)))
