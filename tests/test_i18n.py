import ast
import re
from string import Formatter

import pytest
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po

from faithfulness import i18n, paths
from faithfulness.domain import DEFAULT_QUESTION
from faithfulness.i18n import _, ngettext


def forms(message):
    return (message,) if isinstance(message, str) else tuple(form for form in message if form)


def placeholders(message):
    """With their format specs, and the `{{doubled}}` ones that the browser fills."""
    fields = {(name, spec) for _text, name, spec, _conversion in Formatter().parse(message) if name}
    return fields | set(re.findall(r"\{\{\w+\}\}", message))


def sources(pattern):
    return [file for folder in ("faithfulness", "pages") for file in (paths.APP / folder).rglob(pattern)]


def messages_in_python(file):
    """From the syntax tree, because Babel cannot see into an f-string before Python 3.12."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        match node:
            case ast.Call(ast.Name("_"), [ast.Constant(message)]):
                yield (message,)
            case ast.Call(ast.Name("ngettext"), [ast.Constant(singular), ast.Constant(plural), _n]):
                yield (singular, plural)
            case ast.Call(ast.Name("_" | "ngettext")):
                pytest.fail(f"{file}:{node.lineno}: only a literal message can be translated.")


def messages_in_template(file):
    return [forms(message) for _line, message, *_rest in extract_from_file("jinja2", file)]


@pytest.fixture(scope="module")
def catalogue():
    """The finished translations, by their English forms."""
    with (i18n.CATALOGUES / "zh.po").open("rb") as file:
        entries = [entry for entry in read_po(file) if entry.id and not entry.fuzzy]
    return {forms(entry.id): "".join(entry.string) for entry in entries if any(entry.string)}


@pytest.fixture
def chinese():
    token = i18n.language.set("zh")
    yield
    i18n.language.reset(token)


def test_every_message_in_the_source_is_translated_and_no_other(catalogue):
    found = {m for file in [paths.APP / "app.py", *sources("*.py")] for m in messages_in_python(file)}
    found |= {m for file in sources("*.html") for m in messages_in_template(file)}
    assert found == set(catalogue), "Move messages out of f-strings, run `make messages`, then translate."


def test_a_translation_keeps_its_placeholders(catalogue):
    for english, translation in catalogue.items():
        assert placeholders(translation) == placeholders(english[-1]), english


def test_a_translation_is_chinese_with_full_width_punctuation(catalogue):
    for english, translation in catalogue.items():
        assert translation != english[-1]
        assert not re.search(r"[\u4e00-\u9fff][,.:;?!(]", translation), translation


def test_the_default_question_is_translated(catalogue):
    assert (DEFAULT_QUESTION,) in catalogue


def test_english_counts_have_plurals():
    assert [ngettext("{n} row", "{n} rows", n) for n in (1, 1000)] == ["1 row", "1,000 rows"]


def test_messages_follow_the_language(chinese):
    assert (_("Tags"), ngettext("{n} row", "{n} rows", 1000)) == ("标签", "1,000 行")
