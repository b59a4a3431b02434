"""On a server's PYTHONPATH: logs and stops each try to connect, or to look up another host."""

import os
import sys
from pathlib import Path

_SENDING = ("socket.connect", "socket.sendto", "socket.sendmsg")
_LOOKING_UP = ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr")


def _watch(event, arguments):
    sending = event in _SENDING and arguments[1] is not None
    if sending or (event in _LOOKING_UP and arguments[0] != "127.0.0.1"):
        with Path(os.environ["WATCHED_LOG"]).open("a") as log:
            print(event, arguments, file=log)
        raise PermissionError(event)


sys.addaudithook(_watch)
