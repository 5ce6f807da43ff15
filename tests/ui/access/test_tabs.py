import asyncio

from streamlit.proto.BackMsg_pb2 import BackMsg

from faithfulness.ui.access.tabs import while_signed_in

CLICK = {"type": "websocket.receive", "bytes": b"a click in a fragment"}
CLOSE = {"type": "websocket.disconnect"}


def test_nothing_from_a_tab_reaches_the_app_after_its_visit_ends():
    async def converse():
        tab, visits = asyncio.Queue(), {"this one"}
        for message in (CLICK, CLICK, CLICK, CLOSE):
            tab.put_nowait(message)
        receive = while_signed_in(tab.get, lambda: bool(visits))
        before = await receive()
        visits.clear()
        return before, await receive(), await receive()

    before, emptying, last = asyncio.run(converse())
    assert (before, last) == (CLICK, CLOSE)
    run = BackMsg.FromString(emptying["bytes"])
    assert run.WhichOneof("type") == "rerun_script"
    assert run.rerun_script.ListFields() == []
