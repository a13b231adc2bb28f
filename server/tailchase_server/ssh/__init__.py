"""The ssh gateway, which gives each login the terminal client. It needs the `ssh` extra."""
