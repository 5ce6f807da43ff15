from string import Formatter

import pytest
from babel.messages.extract import extract_from_dir, extract_from_file
from babel.messages.pofile import read_po

from faithfulness import i18n, paths
from faithfulness.i18n import _, ngettext


def forms(message):
    return [message] if isinstance(message, str) else [form for form in message if form]


def placeholders(message):
    return {name for _text, name, _spec, _conversion in Formatter().parse(message) if name}


@pytest.fixture(scope="module")
def catalogue():
    with (i18n.CATALOGUES / "zh.po").open("rb") as file:
        return {forms(entry.id)[0]: entry for entry in read_po(file) if entry.id}


def test_every_message_in_the_source_is_translated_and_no_other(catalogue):
    methods = [("**.py", "python"), ("**.html", "jinja2")]
    found = [message for _line, message, *_rest in extract_from_file("python", paths.APP / "app.py")]
    for folder in ("faithfulness", "pages"):
        found += [message for _file, _line, message, *_rest in extract_from_dir(paths.APP / folder, methods)]
    translated = {
        id for id, entry in catalogue.items() if forms(entry.string)[:1] not in ([], [""]) and not entry.fuzzy
    }
    assert {forms(message)[0] for message in found} == translated, "Run `make messages`, then translate."


def test_a_translation_keeps_its_placeholders(catalogue):
    for id, entry in catalogue.items():
        assert placeholders(forms(entry.string)[0]) == placeholders(forms(entry.id)[-1]), id


def test_messages_follow_the_language():
    assert [ngettext("{n} row", "{n} rows", n) for n in (1, 1000)] == ["1 row", "1,000 rows"]
    token = i18n.language.set("zh")
    try:
        assert (_("Tags"), ngettext("{n} row", "{n} rows", 1000)) == ("标签", "1,000 行")
    finally:
        i18n.language.reset(token)
