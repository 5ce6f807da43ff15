import streamlit as st

from faithfulness.i18n import _
from faithfulness.ui import session
from faithfulness.ui.examples import editor, health, shelf, tools
from faithfulness.ui.widgets import links

views = {
    "list": (_("Browse"), shelf.browse),
    "coverage": (_("Coverage"), health.coverage),
    "problems": (_("Problems"), health.problems),
    "write": (_("Write one"), editor.write),
    "prompt": (_("Preview a prompt"), tools.preview),
    "files": (_("Import and export"), tools.files),
}

st.title(_("Examples"))
chosen = links.switch(_("View"), "view", {name: label for name, (label, _draw) in views.items()})
views[chosen][1](session.project())
