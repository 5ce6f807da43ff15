"""Choosing the judge, and a language model from a provider's preset."""

from dataclasses import replace

import streamlit as st

from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.judges import factory
from faithfulness.judges.providers import PROVIDERS, Price
from faithfulness.judges.settings import JudgeSettings, address
from faithfulness.runs import choosing
from faithfulness.ui import session
from faithfulness.ui.widgets import actions, inputs, show


def draw() -> None:
    saved = session.judge()
    llm = st.radio(
        _("Who judges new checks and runs?"),
        [False, True],
        int(saved.asks_a_model),
        {False: _("The local judge"), True: _("A language model")}.__getitem__,
        captions=[
            _("Free and private. It learns from each review, and is weak until it has some."),
            _("Any OpenAI-compatible server. The feedback and the examples are sent to it."),
        ],
    )
    try:
        save_or_test(fields(saved) if llm else replace(saved, kind="local"), saved)
    except UserError as error:
        show.notice(str(error), "error")


def fields(saved: JudgeSettings) -> JudgeSettings:
    names = {provider: provider.name if provider.base_url else _("Another server") for provider in PROVIDERS}
    current = next((p for p in PROVIDERS if p.base_url == saved.base_url), PROVIDERS[-1])

    left, right = st.columns([1, 2])
    provider = left.selectbox(_("Provider"), PROVIDERS, PROVIDERS.index(current), names.__getitem__)
    start = (
        saved if provider == current else JudgeSettings("llm", provider.base_url, "", provider.concurrency)
    )
    base_url = address(
        right.text_input(_("Address"), start.base_url, placeholder="https://api.example.com/v1")
    )

    # Another provider or a save begins the key's field anew, so that no key follows to the next server.
    form = f"{provider.name} {saved.base_url} {saved.model} {st.session_state.get('saves', 0)}"
    inputs.api_key(base_url, form)
    st.caption(
        _(
            "A typed key stays in this tab's memory, and is never saved. For a lasting one, set OPENAI_API_KEY, "
            "with this address in OPENAI_BASE_URL."
        )
    )
    server = replace(saved, kind=saved.kind if saved.asks_a_model else "llm", base_url=base_url)
    model = _model(server, start.model, f"model {form}")

    with st.expander(_("Speed and price"), type="compact"), st.container(horizontal=True):
        concurrency = st.number_input(_("Requests at a time"), 1, 1024, start.concurrency)
        price = _price(start.price, form)
    return replace(server, model=model, concurrency=concurrency, price=price)


def save_or_test(chosen: JudgeSettings, saved: JudgeSettings) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        saving = st.button(_("Save"), type="primary")
        testing = chosen.asks_a_model and st.button(_("Test the connection"))
        if chosen != saved:
            show.line(show.pill(_("Not saved yet"), "warning"))
    if saving:
        choosing.save(session.workspace(), chosen)
        st.session_state["saves"] = st.session_state.get("saves", 0) + 1
        actions.tell(_("Saved."))
        st.rerun()
    if testing:
        with st.spinner(_("Asking the model to judge a made-up row…"), show_time=True):
            factory.connect(chosen)
        show.notice(_("It works: the model answered in the right form."), "success")


def _model(server: JudgeSettings, given: str, field: str) -> str:
    """Typed, or picked from the server's own list. Some list none, or not the names that they answer to."""
    state, listed = st.session_state, f"models {server.base_url}"

    def pick() -> None:
        state[field], state["picked model"] = state["picked model"], None

    state.setdefault(field, given)
    row = st.container(horizontal=True, vertical_alignment="bottom")
    model = row.text_input(_("Model"), key=field)
    # Not a callback, which would hold the address as it was before the click committed an edit.
    if row.button(_("List the server's models"), icon=":material/list:"):
        try:
            state[listed] = factory.models(server)
            if not state[listed]:
                show.notice(_("The server lists no models. Pull or deploy one, or type its name."), "warning")
        except UserError as error:
            show.notice(str(error), "error")
    if names := state.get(listed):
        row.selectbox(
            _("On this server"), names, None, key="picked model", placeholder=_("Pick one"), on_change=pick
        )
    return model.strip()


def _price(given: Price | None, form: str) -> Price | None:
    labels = (_("Dollars per million tokens in"), _("Dollars per million tokens out"))
    sent, received = (
        inputs.dollars(label, own, f"{label} {form}", _("From the price table"))
        for label, own in zip(labels, given or (None, None), strict=True)
    )
    if sent is None and received is None:
        return None
    if sent is None or received is None:
        raise UserError(_("Enter both prices, or neither."))
    return sent, received
