"""Plays the first release's bots for bench/versus.py, which runs this on that release's source."""

import pickle
import sys
from time import process_time

import msgspec
from tailchase_shared.board import Board
from tailchase_shared.snapshot import Snapshot

from tailchase_server.bots.base import Limits
from tailchase_server.bots.catalog import built_in

while sys.stdin.buffer.peek():
    name, snapshot, seeds, nodes = pickle.load(sys.stdin.buffer)
    board = Board(msgspec.msgpack.decode(snapshot, type=Snapshot))
    if board.tick == 0:
        bots = {seat: built_in(name).create(board, seat, seed) for seat, seed in seeds.items()}
    started = process_time()
    moves = {seat: int(bots[seat].decide(board, Limits(nodes)).move) for seat in seeds}
    pickle.dump((moves, process_time() - started), sys.stdout.buffer)
    sys.stdout.buffer.flush()
