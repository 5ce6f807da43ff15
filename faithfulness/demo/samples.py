"""Rows to try on Check. They bring tags of their own, so they are checked in a project of their own."""

from dataclasses import dataclass

from faithfulness.domain import Tag
from faithfulness.library import tag_list
from faithfulness.project import Project
from faithfulness.workspace import Workspace

KEY = "samples"


@dataclass(frozen=True, slots=True)
class Showcase:
    feedback: str
    tags: tuple[Tag, ...]


CHINESE = Showcase(
    "关注页只按关注时间排序，我总是错过喜欢的作者的新文章。",
    (
        Tag("关注列表", "module", "关注作者、管理关注，以及关注页里他们的新文章", one_a_row=True),
        Tag("功能优化", "type", "现有功能不够好用，希望改进"),
        Tag("BUG", "type", "Something is broken: a crash, an error or lost data"),
    ),
)
ENGLISH = Showcase(
    "The editor crashes every time I attach a photo, and I lose what I wrote.",
    (
        Tag("Editor", "module", "Writing and formatting an article, pictures included", one_a_row=True),
        CHINESE.tags[2],
        Tag("Billing", "module", "Subscriptions, prices, charges and refunds", one_a_row=True),
    ),
)


def project_for(workspace: Workspace, sample: Showcase) -> Project:
    with workspace.first.store.lock(KEY):
        name = "Samples (2)" if workspace.find("Samples") else "Samples"
        project = workspace.with_key(KEY) or workspace.create(name, KEY)
    tag_list.import_tags(project, sample.tags, only_new=True)
    return project
