"""The database: results, ratings, the ladder and the directory of a site. It knows no room.

The server's own process uses `client`, `messages`, `ladder_messages`, `monitor`, `results` and
`spool`, which import no database library. The rest runs in the store's `process`, where neither its
imports nor its hold on the interpreter lock can delay a tick.
"""
