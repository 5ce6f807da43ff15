"""The least that a Streamlit review page can do: show the next row, and save it when a button is pressed."""

import streamlit as st
from markupsafe import Markup

from faithfulness import paths
from faithfulness.project import Project
from faithfulness.review import cards, reviewing
from faithfulness.store.queue import Filter

RUN = 1

project = st.cache_resource(lambda: Project(paths.database()))()
case = project.read(cards.page_of, Filter(RUN), 1, 1)[0].case
st.html(Markup('<p class="feedback" data-id="{}">{}</p>').format(case.id, case.feedback))
for result in case.tags:
    st.text(f"{result.tag.name}: {result.verdict}. {result.reason}")
new = [reviewing.review_of(result, case.id, "plain", result.verdict or "yes") for result in case.tags]
st.button("Confirm", shortcut="Enter", on_click=reviewing.save, args=(project, new, RUN))
