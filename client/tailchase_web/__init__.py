"""The browser client. `static/` is the page, exactly as a server sends it."""
