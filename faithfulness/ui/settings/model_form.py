"""Choosing a language model, starting from a provider's preset."""

import streamlit as st

from faithfulness.i18n import _
from faithfulness.judges.providers import PROVIDERS
from faithfulness.judges.settings import JudgeSettings, address
from faithfulness.ui.widgets import inputs


def draw(saved: JudgeSettings) -> JudgeSettings:
    names = {provider: provider.name if provider.base_url else _("Another server") for provider in PROVIDERS}
    current = next((p for p in PROVIDERS if p.base_url == saved.base_url), PROVIDERS[-1])

    left, right = st.columns([1, 2])
    provider = left.selectbox(_("Provider"), PROVIDERS, PROVIDERS.index(current), names.__getitem__)
    start = (
        saved if provider == current else JudgeSettings("llm", provider.base_url, "", provider.concurrency)
    )
    base_url = right.text_input(_("Address"), start.base_url, placeholder="https://api.example.com/v1")

    left, right = st.columns([1, 2])
    hint = provider.model_hint and _("Such as {model}", model=provider.model_hint)
    model = left.text_input(_("Model"), start.model, placeholder=hint)
    with right:
        inputs.api_key(base_url)
    st.caption(
        _(
            "A typed key stays in this tab's memory, and is never saved. For a lasting one, set OPENAI_API_KEY."
        )
    )

    with st.expander(_("Speed and price"), type="compact"), st.container(horizontal=True):
        concurrency = st.number_input(_("Requests at a time"), 1, 1024, start.concurrency)
        labels = (_("Dollars per million tokens in"), _("Dollars per million tokens out"))
        sent, received = (
            st.number_input(label, 0.0, value=own, format="%g", placeholder=_("From the price table"))
            for label, own in zip(labels, start.price or (None, None), strict=True)
        )
    price = None if sent is None or received is None else (sent, received)
    return JudgeSettings("llm", address(base_url), model.strip(), concurrency, price, saved.typed)
