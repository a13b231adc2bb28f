"""The menu's Hard: the hunter with its sight cut short. Brutal is the hunter itself."""

from tailchase_server.bots.hunter.bot import Hunter


class Hard(Hunter):
    max_depth = 1
