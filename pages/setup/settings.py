from dataclasses import replace
from functools import partial

import streamlit as st

from faithfulness import backup
from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.judges import factory
from faithfulness.runs import choosing
from faithfulness.ui import session
from faithfulness.ui.settings import erasure, model_form
from faithfulness.ui.widgets import actions, show

workspace, saved = session.workspace(), session.judge()

st.title(_("Settings"))

with st.container(border=True):
    st.header(_("Judge"), anchor=False)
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
    chosen = model_form.draw(saved) if llm else replace(saved, kind="local")

    with st.container(horizontal=True, vertical_alignment="center"):
        saving = st.button(_("Save"), type="primary")
        testing = llm and st.button(_("Test the connection"))
        if chosen != saved:
            show.line(show.pill(_("Not saved yet"), "warning"))
    try:
        if saving:
            choosing.save(workspace, chosen)
            actions.tell(_("Saved."))
            st.rerun()
        if testing:
            with st.spinner(_("Asking the model to judge a made-up row…"), show_time=True):
                factory.connect(chosen)
            show.notice(_("It works: the model answered in the right form."), "success")
    except UserError as error:
        show.notice(str(error), "error")

with st.container(border=True):
    st.header(_("Backup"), anchor=False)
    show.text(_("Each project is one file, which holds no keys. The first is {path}", path=workspace.path))
    actions.download(
        _("Download a backup of all projects"), backup.dated_name("zip"), partial(backup.write_zip, workspace)
    )

erasure.draw(workspace)
