"""The tag list as a file."""

from collections.abc import Iterable
from dataclasses import replace

from faithfulness.domain import Tag
from faithfulness.errors import UserError
from faithfulness.files.cells import yes_or_no
from faithfulness.files.fields import read_fields
from faithfulness.files.tag_cells import count_tags, parse_tags, tag_name
from faithfulness.files.writing import Cell
from faithfulness.i18n import _
from faithfulness.text import Language, tag_key

_LANGUAGES: tuple[Language, ...] = ("en", "zh")
_FIELDS = {
    "tag": ("tag", "tagname label labelname 标签 标签名 标签名称 標籤", "name tags labels 名称"),
    "kind": ("kind", "type tagtype 种类 类型 标签类型", "category group 类别 分类 分组"),
    "definition": ("definition", "定义 标签定义", "description meaning 说明 描述 含义 释义"),
    "aliases": ("aliases", "alias synonyms 别名 同义词"),
    "one_a_row": ("onearow", "oneperrow exclusive 单选 每行一个"),
    "statement_en": ("statementen", "英文陈述"),
    "statement_zh": ("statementzh", "中文陈述"),
}


def read_tags(data: bytes, name: str) -> list[Tag]:
    """Read a tag list. An empty field means that it was not given."""
    tags: dict[str, Tag] = {}
    seen: set[str] = set()

    def add(cells: dict[str, str]) -> None:
        tag = _tag(cells)
        first = tags.setdefault(tag_key(tag.name), tag)
        if first != replace(tag, name=first.name):
            raise UserError(_("“{tag}” is listed twice, with different details. Keep one.", tag=tag.name))
        count_tags(seen, [tag.name])

    read_fields(data, name, _FIELDS, required=["tag"]).each(add)
    return list(tags.values())


def tag_records(tags: Iterable[Tag]) -> tuple[tuple[str, ...], list[list[Cell]]]:
    """The header and records that `read_tags` reads back."""
    return tuple(_FIELDS), [_record(tag) for tag in tags]


def _tag(cells: dict[str, str]) -> Tag:
    return Tag(
        name=tag_name(cells["tag"]),
        kind=cells["kind"].strip(),
        definition=cells["definition"].strip(),
        aliases=parse_tags(cells["aliases"]),
        one_a_row=bool(yes_or_no(cells["one_a_row"])),
        reworded={code: text for code in _LANGUAGES if (text := cells[f"statement_{code}"].strip())},
    )


def _record(tag: Tag) -> list[Cell]:
    statements = [tag.reworded.get(code, "") for code in _LANGUAGES]
    return [tag.name, tag.kind, tag.definition, list(tag.aliases), tag.one_a_row, *statements]
