"""Ends the tabs that are open when their visit ends.

A tab proves its visit once, as its WebSocket opens. Fragments, dialogs and callbacks then run without
`app.py`, so the one place that sees all that a tab asks for is the socket itself.
"""

import asyncio
from collections.abc import AsyncIterator, Callable

from starlette.types import Message, Receive
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState

_WATCH_SECONDS = 0.5
# A run with no widget's value calls no callback, and `require_sign_in` then takes the page off the screen.
_BARE_RUN = {"type": "websocket.receive", "bytes": BackMsg(rerun_script=ClientState()).SerializeToString()}


def while_signed_in(receive: Receive, signed_in: Callable[[], bool]) -> Receive:
    """Passes on a tab's messages until its visit ends, and none after."""
    return _messages(receive, signed_in).__anext__


async def _messages(receive: Receive, signed_in: Callable[[], bool]) -> AsyncIterator[Message]:
    incoming = asyncio.ensure_future(receive())
    while signed_in():
        if incoming.done():
            yield incoming.result()
            incoming = asyncio.ensure_future(receive())
        await asyncio.wait([incoming], timeout=_WATCH_SECONDS)
    yield _BARE_RUN
    message = await incoming
    while message["type"] != "websocket.disconnect":
        message = await receive()
    yield message
