"""Bitboards. A word's top bit is never used, so plain signed integers serve."""

from tailchase_server.search.hunter.compiling import inner
from tailchase_server.search.hunter.state import WORD_BITS, Array, SearchState

_WORD_SHIFT = WORD_BITS.bit_length() - 1
_BIT_MASK = WORD_BITS - 1


@inner
def has(bitboard: Array, spot: int) -> bool:
    return bool(bitboard[spot >> _WORD_SHIFT] >> (spot & _BIT_MASK) & 1)


@inner
def add(bitboard: Array, spot: int) -> None:
    bitboard[spot >> _WORD_SHIFT] |= 1 << (spot & _BIT_MASK)


@inner
def remove(bitboard: Array, spot: int) -> None:
    bitboard[spot >> _WORD_SHIFT] &= ~(1 << (spot & _BIT_MASK))


@inner
def count_common(state: SearchState, first: Array, second: Array) -> int:
    count = 0
    for index in range(1, state.words + 1):
        count += count_bits(first[index] & second[index])
    return count


@inner
def lowest_bit(word: int) -> int:
    return count_bits(~word & word - 1)


@inner
def count_bits(word: int) -> int:
    # LLVM knows this loop, and emits the one instruction that does it.
    count = 0
    while word:
        word &= word - 1
        count += 1
    return count
