from dataclasses import replace

import streamlit as st

from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.judges.providers import PROVIDERS
from faithfulness.ui import actions, session, show
from faithfulness.usecases import backup, choice

home, saved, typed = session.home(), session.choice(), session.typed_keys()

st.title(_("Settings"))

st.header(_("Judge"), anchor=False)
llm = st.radio(
    _("Who judges new checks and runs?"),
    [False, True],
    int(saved.judge == "llm"),
    {False: _("The local judge"), True: _("A language model")}.__getitem__,
    captions=[
        _("Free and private. It learns from each review, and is weak until it has some."),
        _("Any OpenAI-compatible server. The feedback and the examples are sent to it."),
    ],
)
chosen = replace(saved, judge="llm" if llm else "local")

if llm:
    current = next((p for p in PROVIDERS if p.base_url == saved.base_url), PROVIDERS[-1])
    left, right = st.columns([1, 2])
    provider = left.selectbox(
        _("Provider"), PROVIDERS, PROVIDERS.index(current), lambda provider: provider.name
    )
    same = provider == current
    base_url = choice.address(right.text_input(_("Address"), saved.base_url if same else provider.base_url))
    model = left.text_input(_("Model"), saved.model if same else "", placeholder=provider.model_hint).strip()
    # Keyed by address, so that a key typed for one server is never sent to the next.
    held = _("A key is set for this address") if choice.key_for(base_url, typed) else ""
    if key := right.text_input(
        _("API key"), type="password", key=f"key {base_url}", placeholder=held, autocomplete="off"
    ).strip():
        typed[base_url] = key
    st.caption(
        _(
            "A typed key stays in this tab's memory, and is never saved. For a lasting one, set OPENAI_API_KEY."
        )
    )

    with st.expander(_("Speed and price")), st.container(horizontal=True):
        concurrency = st.number_input(
            _("Requests at a time"), 1, 1024, saved.concurrency if same else provider.concurrency
        )
        own = saved.price if same and saved.price else (None, None)
        sent = st.number_input(
            _("Dollars per million tokens in"), 0.0, value=own[0], placeholder=_("From the price table")
        )
        received = st.number_input(
            _("Dollars per million tokens out"), 0.0, value=own[1], placeholder=_("From the price table")
        )
    price = None if sent is None or received is None else (sent, received)
    chosen = choice.Choice("llm", base_url, model, concurrency, price)

with st.container(horizontal=True):
    saving = st.button(_("Save"), type="primary")
    testing = llm and st.button(_("Test the connection"))
try:
    if saving:
        choice.save(home, chosen)
        show.notice(_("Saved."), "success")
    if testing:
        with st.spinner(_("Asking the model to judge a made-up row…"), show_time=True):
            choice.test(chosen, typed)
        show.notice(_("It works: the model answered in the right form."), "success")
except UserError as error:
    show.notice(str(error), "error")

st.header(_("Backup"), anchor=False)
show.text(_("Everything is in one file, which holds no keys: {path}", path=home.path))
actions.download(_("Download a backup"), backup.dated_name(), lambda file: file.write(backup.as_bytes(home)))
