import asyncio
import json
import math

from ragas import Dataset, experiment
from ragas.backends import InMemoryBackend
from ragas.metrics.collections import Faithfulness

from faithfulness import load_metric
from faithfulness.domain import DEFAULT_QUESTION, Tag
from faithfulness.library import tag_list
from faithfulness.store import unlisted
from tests.model_server import prompt_of
from tests.support import DESIGN_CASE, judged, records, review, rows_of


def test_a_ragas_experiment_gets_the_apps_scores_with_its_examples(project, model):
    review(project, "关注页的排序不好用，看不到新文章", "BUG", "no", reason="只是排序不合心意")
    review(project, "The app closes when I attach a photo", "BUG", "yes")
    rows = rows_of((DESIGN_CASE, "关注列表,功能优化,BUG"), ("The app closes when I attach a photo", "BUG"))
    metric = load_metric()
    dataset = Dataset(
        "tags", InMemoryBackend(), data=[{"text": row.feedback, "tags": row.tags} for row in rows]
    )

    @experiment()
    async def tagging(row):
        result = await metric.ascore(DEFAULT_QUESTION, row["tags"], [row["text"]])
        return {"text": row["text"], "score": result.value, "reason": result.reason}

    results = {result["text"]: result for result in asyncio.run(tagging.arun(dataset))}

    assert isinstance(metric, Faithfulness)
    assert any("只是排序不合心意" in prompt_of(request) for request in model.requests)
    in_app = records(project, judged(project, rows))
    assert (
        [results[row.feedback]["score"] for row in rows]
        == [record["score"] for record in in_app]
        == [2 / 3, 1]
    )
    assert all(verdict["reason"] in results[DESIGN_CASE]["reason"] for verdict in in_app[0]["verdicts"])


def test_a_taggers_answer_scores_as_its_tags_do(project, model):
    metric, answer = (
        load_metric(),
        {"module": "Editor", "type": "BUG", "confidence": 0.9, "reason": "It fails"},
    )
    scored = [{"label": "Editor", "score": 0.9}, {"label": "BUG", "score": 0.8}]
    for response in (answer, f"```json\n{json.dumps(answer)}\n```", scored):
        result = metric.score(user_input="", response=response, retrieved_contexts=[DESIGN_CASE])
        assert result.value == 1 / 2
    assert math.isnan(metric.score(user_input="", response='{"type": "BU', retrieved_contexts=["Slow"]).value)


def test_it_reads_tags_under_parents_and_words_for_no_tag_as_an_import_does(project, model):
    tag_list.import_tags(project, [Tag("Other", parent="Billing"), Tag("Other", parent="Editor"), Tag("BUG")])
    project.write(unlisted.add_no_tag_word, "N/A")
    metric = load_metric()

    def tags(response):
        result = metric.score(user_input="", response=response, retrieved_contexts=["Charged twice"])
        return [verdict["tag"] for verdict in result.verdicts] or result.reason

    assert tags("BUG, n/a") == ["BUG"]
    assert tags("N/A") == "The row has no tags."
    assert tags("Billing, Other") == ["Billing", "Billing/Other"]
    assert tags({"category": "Editor", "subcategory": "Other"}) == ["Editor", "Editor/Other"]
