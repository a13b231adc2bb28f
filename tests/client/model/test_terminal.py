from tailchase_client.model.terminal import Scale, TerminalSize, choose_scale, resolve_size
from tailchase_shared.game.settings import GameSettings


def test_sizes_and_terminals():
    assert choose_scale(GameSettings(), TerminalSize(80, 24)) is Scale.FULL
    assert choose_scale(GameSettings(width=76, height=36), TerminalSize(80, 24)) is Scale.HALF
    assert choose_scale(GameSettings(), TerminalSize(160, 48)) is Scale.DOUBLE
    assert choose_scale(GameSettings(), TerminalSize(160, 41)) is Scale.FULL
    assert choose_scale(GameSettings(width=11, height=11), TerminalSize(160, 48)) is Scale.TRIPLE
    fits = [resolve_size("Fit", TerminalSize(*size)) for size in ((80, 24), (500, 200), (3, 3))]
    assert fits == ["39x18", "100x100", "4x4"]
