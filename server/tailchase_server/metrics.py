"""What /metrics reports. Labels come from fixed sets, never from clients."""

from prometheus_client import Counter, Gauge

from tailchase_server.histogram import SecondsHistogram

CONNECTIONS = Gauge("tailchase_connections", "Clients that have been welcomed.")
ROOMS = Gauge("tailchase_rooms", "Open rooms.")
LOOP_BUSY = Gauge(
    "tailchase_loop_busy_ratio",
    "The share of the last seconds in which the event loop ran or waited for a processor.",
)
OVERLOADED = Gauge("tailchase_overloaded", "Whether new rooms are refused for lack of time.")
ROOMS_REFUSED = Counter("tailchase_rooms_refused", "Rooms that a limit kept out.", ["limit"])
ROOM_FAILURES = Counter("tailchase_room_failures", "Rooms ended by an exception.")
TICK_LATENESS = SecondsHistogram(
    "tailchase_tick_lateness_seconds",
    "How long after its deadline a tick was sent, in rooms with people.",
)
BOT_TIME = SecondsHistogram("tailchase_bot_seconds", "Time a bot took over one move.", ["bot"])
BOT_BUDGET = SecondsHistogram(
    "tailchase_bot_budget_seconds",
    "Time a built-in bot was given for one move against people.",
    ["bot"],
)
WORKER_SLOWNESS = Gauge(
    "tailchase_worker_slowness",
    "How many times longer than on a fast, idle core bots' floors have lately taken.",
    ["rooms", "kernel"],
)
STARVED_MATCHES = Counter(
    "tailchase_starved_matches", "Matches not counted because bots were late."
)
BOT_FAULTS = Counter("tailchase_bot_faults", "Moves for which a bot failed or was late.", ["bot"])
WORKERS_LOST = Counter("tailchase_workers_lost", "Bot workers that died or hung.")
REFUSALS = Counter("tailchase_refusals", "Connections and requests turned down.", ["reason"])
RESULTS = Counter("tailchase_results", "Matches ended: stored, waiting or lost.", ["fate"])
RESULTS_WAITING = Gauge("tailchase_results_waiting", "Results on disk that wait for the database.")
DATABASE_UP = Gauge("tailchase_database_up", "Whether the database takes writes.")
SPOOL_UP = Gauge("tailchase_spool_up", "Whether the folder for waiting results takes writes.")
LADDER_GAMES = Counter(
    "tailchase_ladder_games", "Ladder games ended: played, forfeited or void.", ["fate"]
)
SKIPS = Counter("tailchase_slow_reader_skips", "Times a slow reader fell behind its room.")
RECOVERIES = Counter(
    "tailchase_saved_rooms", "Saved rooms: taken up, skipped, or lost to another node.", ["fate"]
)
