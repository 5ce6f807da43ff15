"""Navigation and the sign-in gate."""

import streamlit as st

from faithfulness.i18n import _
from faithfulness.ui import access, shell
from faithfulness.ui.widgets import links


def page(name: links.Page, title: str, icon: str) -> st.Page:
    return st.Page(links.SCRIPTS[name], title=title, icon=f":material/{icon}:", url_path=name)


def main() -> None:
    shell.begin()
    signed_in = access.require_sign_in()
    sections = {
        _("Work"): [
            st.Page("pages/work/start.py", default=True, visibility="hidden"),
            page("check", _("Check"), "fact_check"),
            page("runs", _("Runs"), "list_alt"),
            page("review", _("Review"), "rate_review"),
        ],
        _("Results"): [
            page("counts", _("Counts"), "bar_chart"),
            page("quality", _("Quality"), "insights"),
            page("judge", _("The judge"), "balance"),
            page("compare", _("Compare"), "compare_arrows"),
        ],
        _("Library"): [page("examples", _("Examples"), "school"), page("tags", _("Tags"), "sell")],
        _("Setup"): [page("settings", _("Settings"), "settings")],
    }
    shell.run(st.navigation(sections, expanded=True), signed_in)


app = st.App(main, middleware=access.middleware(), lifespan=shell.lifespan)
