"""The tag list as a file."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from faithfulness.domain import Rule, Tag
from faithfulness.errors import UserError
from faithfulness.files.cells import json_text, yes_or_no
from faithfulness.files.fields import read_fields
from faithfulness.files.structure import opened
from faithfulness.files.tag_cells import count_tags, split_names, tag_name
from faithfulness.files.writing import Cell
from faithfulness.i18n import _
from faithfulness.text import Language, tag_key

ALL_TAGS = "*"
"""In place of a tag, on the line of the rules that hold for all."""

_LANGUAGES: tuple[Language, ...] = ("en", "zh")
_FIELDS = {
    "tag": (
        "tag",
        "tagname label labelname 标签 标签名 标签名称 標籤",
        "name tags labels 名称",
        "二级分类 二级标签 子分类 子标签 subcategory",
    ),
    "kind": ("kind", "type tagtype 种类 类型 标签类型", "category group 类别 分类 分组"),
    "definition": ("definition", "定义 标签定义", "description meaning 说明 描述 含义 释义"),
    "aliases": ("aliases", "alias synonyms 别名 同义词"),
    "one_a_row": ("onearow", "oneperrow exclusive 单选 每行一个"),
    "statement_en": ("statementen", "英文陈述"),
    "statement_zh": ("statementzh", "中文陈述"),
    "parent": ("parent", "parenttag parentcategory 上级 上级标签 父标签 父级", "一级分类 一级标签"),
    "rules": ("rules", "rule 规则"),
}


@dataclass(frozen=True, slots=True)
class TagFile:
    tags: Sequence[Tag]
    """An empty field means that it was not given. One name may lie under several parents."""
    rules: Sequence[tuple[Tag | None, str]] = ()
    """Each with its tag, or with None if it holds for all."""


def read_tag_file(data: bytes, name: str) -> TagFile:
    tags: dict[tuple[str, str], Tag] = {}
    rules: list[tuple[Tag | None, str]] = []
    seen: set[str] = set()

    def add(cells: dict[str, str]) -> None:
        first = None
        if (tag := _tag(cells)).name != ALL_TAGS:
            first = tags.setdefault((tag_key(tag.parent), tag_key(tag.name)), tag)
            if first != replace(tag, name=first.name):
                raise UserError(_("“{tag}” is listed twice, with different details. Keep one.", tag=tag.name))
            count_tags(seen, [tag.name])
        rules.extend((first, text) for text in _lines(cells["rules"]) if text.strip())

    read_fields(data, name, _FIELDS, required=["tag"]).each(add)
    return TagFile(list(tags.values()), rules)


def read_tags(data: bytes, name: str) -> list[Tag]:
    return list(read_tag_file(data, name).tags)


def tag_records(tags: Iterable[Tag], rules: Sequence[Rule] = ()) -> tuple[tuple[str, ...], list[list[Cell]]]:
    """The header and records that `read_tag_file` reads back."""
    texts: defaultdict[int | None, list[str]] = defaultdict(list)
    for rule in rules:
        texts[rule.tag_id].append(rule.text)
    records = [[*_record(tag), "\n".join(texts[tag.id])] for tag in tags]
    if texts[None]:
        records.append([*_record(Tag(ALL_TAGS)), "\n".join(texts[None])])
    return tuple(_FIELDS), records


def _lines(cell: str) -> list[str]:
    items = opened(cell) if cell.startswith('["') else cell
    return list(map(json_text, items)) if isinstance(items, list) else cell.splitlines()


def _tag(cells: dict[str, str]) -> Tag:
    return Tag(
        name=tag_name(cells["tag"]),
        kind=cells["kind"].strip(),
        definition=cells["definition"].strip(),
        aliases=split_names(cells["aliases"]),
        one_a_row=bool(yes_or_no(cells["one_a_row"])),
        reworded={code: text for code in _LANGUAGES if (text := cells[f"statement_{code}"].strip())},
        parent=tag_name(cells["parent"]) if cells["parent"].strip() else "",
    )


def _record(tag: Tag) -> list[Cell]:
    statements = [tag.reworded.get(code, "") for code in _LANGUAGES]
    return [tag.name, tag.kind, tag.definition, list(tag.aliases), tag.one_a_row, *statements, tag.parent]
