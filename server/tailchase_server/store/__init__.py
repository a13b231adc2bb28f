"""The database: results, ratings and the directory of a site. It knows nothing of rooms.

The server's own process uses `client`, `messages`, `monitor`, `results` and `spool`, which import
no database library. The rest runs in the store's `process`, where neither its imports nor its hold
on the interpreter lock can delay a tick.
"""
