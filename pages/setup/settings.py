from functools import partial

import streamlit as st

from faithfulness import backup
from faithfulness.i18n import _
from faithfulness.ui import session
from faithfulness.ui.settings import erasure, model_form
from faithfulness.ui.widgets import actions, show

workspace = session.workspace()

st.title(_("Settings"))

with st.container(border=True):
    st.header(_("Judge"), anchor=False)
    model_form.draw()

with st.container(border=True):
    st.header(_("Backup"), anchor=False)
    show.text(_("Each project is one file, which holds no keys. The first is {path}", path=workspace.path))
    actions.download(
        _("Download a backup of all projects"), backup.dated_name("zip"), partial(backup.write_zip, workspace)
    )

erasure.draw(workspace)
