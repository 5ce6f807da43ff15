"""What taggers write in one cell."""

import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faithfulness.domain import PredictedTag
from faithfulness.errors import UserError
from faithfulness.files import prose
from faithfulness.files.rows import UnclearColumns, read_rows
from faithfulness.files.tag_cells import parse_answer, parse_tags
from faithfulness.text import tag_key

LISTED = ["Sync", "Search", "Crash", "Dark mode", "Billing/Refunds", "登录", "性能问题"]
KNOWN = set(map(tag_key, LISTED))
WHY = "It fails, says the user: {twice}. Not Search."


def table(header, *lines):
    text = io.StringIO()
    csv.writer(text).writerows([header, *lines])
    return text.getvalue().encode()


def column(*answers, known=KNOWN):
    lines = [(f"Feedback {n}", answer) for n, answer in enumerate(answers)]
    return read_rows(table(["feedback", "tags"], *lines), "week.csv", known=known)


@pytest.mark.parametrize("known", [(), KNOWN], ids=["no list", "list"])
@pytest.mark.parametrize(
    "text",
    [
        '{"module": "Sync", "type": "Crash", "confidence": 0.9, "reasoning": "It fails, again"}',
        '{"title": "Crash", "product_area": "Sync", "issue_type": "Crash", "sentiment": "negative"}',
        '{"category": "Sync", "tags": ["Crash"], "keywords": ["search"], "alternative_tags": ["Search"]}',
        '{"result": {"labels": "Sync, Crash"}, "usage": {"total_tokens": 51}}',
        '{"tags": [{"type": "module", "name": "Sync"}, {"type": "type", "name": "Crash"}]}',
        '[{"name": "module", "value": "Sync"}, {"name": "type", "value": "Crash"}]',
        '[{"tag": "Sync", "applies": true}, {"tag": "Search", "applies": false}, {"tag": "Crash", "applies": true}]',
        '{"Sync": {"applies": true, "reason": "a"}, "Search": {"applies": false}, "Crash": {"applies": "yes"}}',
        '{"Sync": 91, "Search": 4, "Crash": 72}',
        '{"Sync": 1, "Search": 0, "Crash": 1, "confidence": 0.8, "reason": "It fails"}',
        '{"tags": ["Sync", "Crash",], "urgent": true,}',
        '"{\\"tags\\": [\\"Sync\\", \\"Crash\\"]}"',
        "[('Sync', 0.9), ('Crash', 0.4)]",
        "{'tags': ('Sync', 'Crash'), 'score': np.float64(0.5), 'note': None}",
        "Answer(module='Sync', type='Crash', confidence=0.9)",
        "array(['Sync', 'Crash'], dtype=object)",
        'Is it {"tags": ["Search"]}? No.</think>\n["Sync", "Crash"]',
        'Sure!\n```json\n{"tags": ["Sync", "Crash"]}\n```\nAnything else?',
        'The answer is {"tags": ["Sync", "Crash"]}. Hope that helps.',
        "<tags><tag>Sync</tag><tag>Crash</tag></tags><reason>It fails, again.</reason>",
        '{"choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": "Sync, Crash"}}]}',
        '{"type": "message", "role": "assistant", "content": [{"type": "text", "text": "[\\"Sync\\", \\"Crash\\"]"}]}',
        '{"type": "function", "function": {"name": "tag", "arguments": "{\\"tags\\": [\\"Sync\\", \\"Crash\\"]}"}}',
        "**Module:** Sync\n**Type:** Crash\n**Confidence:** 90%\n**Reason:** It fails, and the type: odd.",
        "The user cannot sync at all.\nTags: Sync, Crash",
        "Here are the tags:\n- Sync\n- Crash",
        "tags:\n  - Sync\n  - Crash\nreason: It fails",
        "Sync, Crash, confidence: 0.9",
        "1. Sync (0.9)\n2. Crash (85%)",
        "#Sync #Crash",
        "Answer: Sync, Crash",
        "Sync, 0.9; Crash, 0.8",
        '{module: Sync, type: "Crash", confidence: 0.9}',
        '{"scores": {"Sync": 0.9, "Search": 0.1, "Crash": 0.6}}',
        '{"tags": ["Sync", "Crash"], "user_intent": "They want their notes back."}',
        '{"tags": ["Sync", "Crash"], "answer": null}',
        '[["Sync", 90], ["Crash", 70]]',
    ],
)
def test_answers_that_need_no_list(text, known):
    assert parse_tags(text, known) == ("Sync", "Crash")


@pytest.mark.parametrize(
    "text",
    [
        "Sync#Crash",
        "Sync Crash",
        "Sync, Crash (high confidence)",
        "Sync / Crash",
        "Sync and Crash",
        "[Sync][Crash]",
        "This feedback is about Sync, and is also a Crash.",
        "这条反馈属于Sync和Crash。",
        "Sync, Crash\n\nThe user says that the app dies while it syncs.",
        "- **Sync**: the notes never arrive\n- **Crash** - the app then closes itself",
        "Sync: yes\nSearch: no\nCrash: yes",
        '{"where": "Sync", "mood": "angry", "type": "Crash"}',
        '{"module": "Sync", "is_Crash": true, "is_dark_mode": false}',
        '{"Sync": "the notes never arrive", "Crash": "it closes"}',
        '{"Sync": "No notes arrive", "Crash": "it closes"}',
        "[Sync], [Crash]",
        "Sync ✅\nSearch ❌\nCrash: ✅",
        "Sync 92%, Crash 71%",
        "Sync (high), Crash (low)",
        "Sync, Crash (not Search)",
        "Sync: Yes, as the notes never arrive.\nSearch: No, nobody looks for anything.\nCrash: Yes.",
    ],
)
def test_answers_that_the_list_makes_clear(text):
    assert parse_tags(text, KNOWN) == ("Sync", "Crash")


@pytest.mark.parametrize("known", [(), KNOWN], ids=["no list", "list"])
@pytest.mark.parametrize(
    "text",
    [
        '{"tags": ["Sync", "Cra',
        '["Sync", "Crash"',
        "[Sync, Crash",
        "{“category”: “Sync”}",
        "TimeoutError: no reply",
        "| Tag | Confidence |\n|---|---|\n| Sync | 0.9 |",
        '{"category": "Sync" "confidence": 0.9}',
        "```json\nSync, Crash",
        "<think>Sync, Crash, or perhaps",
        "<think>Sync, Crash</think>",
        '{"error": {"type": "rate_limit", "message": "Slow down"}}',
        "Error code: 429 - {'error': {'message': 'Slow down'}}",
        '{"confidence": 0.2, "reason": "Too short"}',
        "I'm sorry, I can't help with that.",
        "This is not a Crash, but more of a wish.",
        "抱歉，我无法判断，请提供更多信息。",
    ],
)
def test_what_cannot_be_read_is_never_split(text, known):
    with pytest.raises(UserError, match="cannot be read"):
        parse_tags(text, known)


@pytest.mark.parametrize(
    "tag",
    [
        "Sync issue",
        "C#",
        "Bug #12",
        "[2026] Launch",
        "iOS 17.2",
        "Search (web)",
        "登录性能问题",
        "P1: Sync",
        "❌ Broken",
    ],
)
def test_a_made_up_tag_stays_as_written(tag):
    assert parse_tags(tag, KNOWN) == (tag,)


@pytest.mark.parametrize("known", [(), KNOWN], ids=["no list", "list"])
@pytest.mark.parametrize(
    "text",
    [
        "- [x] Sync\n- [ ] Search",
        "✅ Sync\n❌ Search",
        "❌ Search, ✅ Sync",
        "Sync: Yes\nSearch: No",
        "Sync - yes, Search - no",
        "Search - no, Sync - yes",
        "Search: No, since nothing is looked for\nSync: Yes, it lags",
        "Search：否，没有提到\nSync：是，笔记不同步",
        "- [x] Sync",
        "Search: no, Sync",
        "Sync：是；Search：否",
        "Sync: applies\nSearch: does not apply here",
        '{"Sync": "Yes - it is stated", "Search": "No - not mentioned"}',
        '{"Sync": "applicable", "Search": "not applicable"}',
        '{"Sync": "present", "Search": "absent"}',
        '{"Sync": {"answer": true, "why": "So"}, "Search": {"answer": false, "why": "So"}}',
        '[{"tag": "Sync", "is_present": true}, {"tag": "Search", "is_present": false}]',
        '[{"tag": "Sync", "answer": "yes"}, {"tag": "Search", "answer": "no"}]',
        '[{"name": "Sync", "assigned": true}, {"name": "Search", "assigned": false}]',
        '[{"标签": "Sync", "是否命中": true}, {"标签": "Search", "是否命中": false}]',
        '{"tags": ["Sync"], "runner_up": "Search", "ruled_out": ["Crash"]}',
    ],
)
def test_a_tag_that_the_tagger_denies_is_not_predicted(text, known):
    assert parse_tags(text, known) == ("Sync",)


def test_a_flag_is_not_lost_for_beginning_or_ending_like_another_field():
    flags = '{"Notifications": true, "Account": true, "Discount": true, "token_count": 1}'
    assert parse_tags(flags) == ("Notifications", "Account", "Discount")


@pytest.mark.parametrize(
    ("header", "line"),
    [
        (["Sync", "Search", "Sync_pred", "Search_pred"], [0, 1, 1, 0]),
        (["Sync", "stars", "Search"], [1, 4, 0]),
        (["p_Sync", "p_Search"], [0.9, 0.2]),
    ],
)
def test_only_the_taggers_own_columns_of_flags_are_read(header, line):
    read = read_rows(table(["text", *header], ["No notes arrive", *line]), "week.csv", known=KNOWN)
    assert read.rows[0].tags == ("Sync",)


@pytest.mark.parametrize(
    ("name", "yes", "no"),
    [("applies", "Yes", "No"), ("predicted", "1", "0"), ("score", "0.9", "0.2"), ("confidence", "85", "10")],
)
def test_a_line_for_every_tag_predicts_only_the_marked_ones(name, yes, no):
    marked = {"It crashes": ("BUG",), "Hello": (), "Export fails": ("Export", "BUG")}
    lines = [
        f"{text},{tag},{yes if tag in tags else no},{len(text) % 5},{int(tag == 'Billing')}"
        for tag in ("Export", "Billing", "BUG")
        for text, tags in marked.items()
    ]
    data = "\n".join([f"feedback,tag,{name},stars,human", *lines]).encode()
    assert {row.feedback: row.tags for row in read_rows(data, "long.csv", known=KNOWN).rows} == marked


def test_a_stray_cell_in_a_tags_column_spoils_only_its_row():
    lines = [["a", 1, 0], ["b", "#N/A", 1], ["c", 0, 1]]
    read = read_rows(table(["text", "Sync", "Search"], *lines), "week.csv", known=KNOWN)
    assert ([row.tags for row in read.rows], read.unreadable) == ([("Sync",), (), ("Search",)], (3,))


def test_a_chat_that_holds_the_prompts_examples_is_refused():
    turns = [("user", "It closes"), ("assistant", "Crash"), ("user", "No notes"), ("assistant", "Sync")]
    line = json.dumps({"messages": [{"role": role, "content": text} for role, text in turns]})
    with pytest.raises(UnclearColumns):
        read_rows(f"{line}\n{line}".encode(), "week.jsonl", known=KNOWN)


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*LISTED, "and ", "this is", "New", "及 ", "1", "这条反馈", *" ,;、|\n"])),
    st.sampled_from([(), KNOWN]),
    st.booleans(),
)
def test_the_quick_way_reads_what_the_full_one_does(words, known, loosely):
    text = "".join(words).strip()
    if plain := prose.plain_tags(text, known, loosely):
        assert prose.tags_in(text, known, loosely) == plain


def test_a_hash_needs_the_list():
    with pytest.raises(UserError, match="one tag or several"):
        parse_tags("FOOD#PRICE")
    assert parse_tags("FOOD#PRICE; FOOD#SIZE", {"food#price"}) == ("FOOD#PRICE", "FOOD#SIZE")


@pytest.mark.parametrize(
    "text",
    [
        '[{"label": "Sync", "score": 0.9, "reason": "a"}, {"label": "Crash", "score": 0.4, "reason": "b"}]',
        '{"tags": ["Sync", "Crash"], "confidences": [90, 40], "reasons": ["a", "b"]}',
        '{"tags": ["Sync", "Crash"], "score": {"Crash": "40%", "Sync": "90%"}, "why": {"Sync": "a", "Crash": "b"}}',
        '{"module": "Sync", "module_score": 9, "module_reason": "a", "type": "Crash", "score": 4, "reason": "b"}',
    ],
)
def test_each_tag_gets_its_own_confidence_and_reason(text):
    assert parse_answer(text, KNOWN) == (PredictedTag("Sync", 0.9, "a"), PredictedTag("Crash", 0.4, "b"))


def test_a_confidence_in_words_is_not_made_a_number():
    answer = '{"tag": "Sync", "confidence": "high", "reason": "It fails"}'
    assert parse_answer(answer) == (PredictedTag("Sync", None, "(high) It fails"),)


def test_a_classifier_that_scores_every_tag_predicts_the_likely_ones():
    def ranked(*scores):
        return json.dumps({"sequence": "Slow", "labels": LISTED[:3], "scores": scores})

    rows = column(ranked(0.9, 0.6, 0.1), ranked(0.1, 0.1, 0.2), ranked(0.3, 0.3, 0.4)).rows
    assert [row.tags for row in rows] == [("Sync", "Search"), (), ("Crash",)]


def test_a_classifiers_top_few_guesses_predict_only_the_first():
    def top(**scores):
        return json.dumps([{"label": tag, "score": score} for tag, score in scores.items()])

    guesses = [top(Sync=0.9, Crash=0.05), top(Crash=0.4, Search=0.3), top(Sync=0.2, Search=0.7)]
    assert [row.tags for row in column(*guesses).rows] == [("Sync",), ("Crash",), ("Search",)]
    assert {len(row.tags) for row in column(*guesses, top(Sync=0.9, Crash=0.8)).rows} == {2}


def test_a_field_that_mostly_holds_listed_tags_gives_its_made_up_ones_too():
    answers = [json.dumps({"where": where, "type": "Crash"}) for where in ("Sync", "Search", "Widgets")]
    assert column(*answers).rows[2].tags == ("Widgets", "Crash")


def test_a_field_of_free_text_is_no_tag_whatever_its_name():
    answers = [json.dumps({"category": "Sync", "topic": f"lost note number {n}"}) for n in range(5)]
    assert {row.tags for row in column(*answers).rows} == {("Sync",)}


def test_a_rare_compound_is_a_new_tag():
    assert column("Sync/Search", *["Sync, Crash"] * 20).rows[0].tags == ("Sync/Search",)


def test_a_few_broken_answers_are_counted_and_a_column_of_them_is_refused():
    file = column('["Sync"]', '{"tags": ["Cr', "", '["Crash"]')
    assert ([row.tags for row in file.rows], file.unreadable) == ([("Sync",), (), (), ("Crash",)], (3,))
    with pytest.raises(UnclearColumns, match="Line 3: The tags in “I think that"):
        column("Sync", *["I think that the app is slow."] * 2)


def _scores(tags):
    return {tag: 0.8 if tag in tags else 0.1 for tag in LISTED}


def _choices(tags):
    return [{"score": 0.7, "result": [{"type": "choices", "value": {"choices": tags}}]}]


IN_A_CELL = [
    *(separator.join for separator in [", ", "；", "|", "\n", "#", " + ", " and "]),
    json.dumps,
    repr,
    lambda tags: json.dumps({"tags": tags, "confidence": 0.3, "reasoning": WHY}),
    lambda tags: json.dumps({"分类": "、".join(tags), "置信度": 80, "理由": WHY}, ensure_ascii=False),
    lambda tags: repr([{"label": tag, "score": 0.6} for tag in tags]),
    lambda tags: json.dumps({tag: tag in tags for tag in LISTED}),
    lambda tags: json.dumps({tag: "yes" if tag in tags else "no" for tag in LISTED}),
    lambda tags: json.dumps(_scores(tags)),
    lambda tags: json.dumps([{"label": tag, "score": score} for tag, score in _scores(tags).items()]),
    lambda tags: f"<think>{WHY}</think>\n```json\n{json.dumps(tags)}\n```",
    lambda tags: "".join(f"<tag>{tag}</tag>" for tag in tags),
    lambda tags: f"Tags: {', '.join(tags)}.\nReason: {WHY}",
    lambda tags: "\n".join(f"{n}. **{tag}** (0.75)" for n, tag in enumerate(tags, 1)),
    lambda tags: f"I would tag this feedback as {' and '.join(tags)}.",
]
IN_A_RECORD = [
    *(
        lambda text, tags, write=write: {"feedback": text, "predicted tags": write(tags)}
        for write in IN_A_CELL
    ),
    lambda text, tags: {"text": text, **{tag: int(tag in tags) for tag in LISTED}},
    lambda text, tags: {"text": text, **{f"pred_{tag}": score for tag, score in _scores(tags).items()}},
    lambda text, tags: {"text": text, "label": "Crash", "y_pred": tags},
    lambda text, tags: {"text": text, "filed under": tags, "platform": "iOS"},
    lambda text, tags: {"inputs": {"text": text}, "outputs": {"tags": tags}, "tags": ["prod"]},
    lambda text, tags: {"inputs.text": text, "outputs.tags": tags, "tags": ["prod"]},
    lambda text, tags: {"input": text, "output": {"category": tags}, "expected_output": ["Crash"]},
    lambda text, tags: {
        "data": {"text": text},
        "annotations": _choices(["Crash"]),
        "predictions": _choices(tags),
    },
    lambda text, tags: {"text": text, "topics.suggestion": tags, "topics.suggestion.agent": "v2"},
    lambda text, tags: {"record": {"comment": text, "gold": ["Crash"], "predicted_labels": tags}},
    lambda text, tags: {
        "messages": [
            {"role": "system", "content": "Tag it."},
            {"role": "user", "content": text},
            {"role": "assistant", "content": json.dumps({"tags": tags})},
        ]
    },
]


@pytest.mark.parametrize("form", range(len(IN_A_RECORD)))
@settings(max_examples=8)
@given(
    st.lists(st.lists(st.sampled_from(LISTED), min_size=1, max_size=3, unique=True), min_size=1, max_size=6)
)
def test_known_tags_written_in_any_form_read_back(form, tag_sets):
    texts = [f'It said "error {n}", twice' for n in range(len(tag_sets))]
    records = [IN_A_RECORD[form](text, tags) for text, tags in zip(texts, tag_sets, strict=True)]
    cells = [[v if isinstance(v, str) else json.dumps(v) for v in record.values()] for record in records]
    files = {
        "week.jsonl": "\n".join(map(json.dumps, records)).encode(),
        "week.csv": table(list(records[0]), *cells),
    }
    for name, data in files.items():
        rows = read_rows(data, name, known=KNOWN).rows
        assert [(row.feedback, sorted(row.tags)) for row in rows] == list(
            zip(texts, map(sorted, tag_sets), strict=True)
        )
