"""Results, ratings and the directory of a site.

The server's process runs `opening`, `scorekeeper`, `verdict`, `site` and `courier`, which import no
database library. Everything that touches the database runs in the `keeper` process, where neither
its imports nor its hold on the GIL can delay a tick.
"""
