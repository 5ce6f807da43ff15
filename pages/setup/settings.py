from dataclasses import replace

import streamlit as st

from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.ui import actions, model_form, session, show
from faithfulness.usecases import backup, choice

home, saved = session.home(), session.choice()

st.title(_("Settings"))

with st.container(border=True):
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
    chosen = model_form.draw(saved) if llm else replace(saved, judge="local")

    with st.container(horizontal=True, vertical_alignment="center"):
        saving = st.button(_("Save"), type="primary")
        testing = llm and st.button(_("Test the connection"))
        if chosen != saved:
            show.line(show.pill(_("Not saved yet"), "warning"))
    try:
        if saving:
            choice.save(home, chosen)
            actions.tell(_("Saved."))
            st.rerun()
        if testing:
            with st.spinner(_("Asking the model to judge a made-up row…"), show_time=True):
                choice.test(chosen, session.typed_keys())
            show.notice(_("It works: the model answered in the right form."), "success")
    except UserError as error:
        show.notice(str(error), "error")

with st.container(border=True):
    st.header(_("Backup"), anchor=False)
    show.text(_("Everything is in one file, which holds no keys: {path}", path=home.path))
    actions.download(
        _("Download a backup"), backup.dated_name(), lambda file: file.write(backup.as_bytes(home))
    )
