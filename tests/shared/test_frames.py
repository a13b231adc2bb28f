from io import BytesIO

import msgspec

from tailchase_shared.process import framed, frames


def test_a_frame_cut_anywhere_is_dropped():
    whole, last = framed("whole"), framed("cut short")
    for cut in range(len(last)):
        read = frames(BytesIO(whole + last[:cut]))
        assert list(map(msgspec.msgpack.decode, read)) == ["whole"]
