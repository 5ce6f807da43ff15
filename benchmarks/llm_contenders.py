"""What `llm_cost` times, each in a process of its own. Prints seconds after start-up.

python -m benchmarks.llm_contenders stock|ours SET BASE_URL ROWS CONCURRENCY
"""

import asyncio
import json
import sys
import time
from pathlib import Path

from benchmarks.sets import LabelledSet
from faithfulness.domain import DEFAULT_QUESTION, Endpoint


def stock(data: LabelledSet, endpoint: Endpoint, rows: int) -> dict:
    """As ragas's documentation has it. It takes no examples."""
    from openai import AsyncOpenAI
    from ragas.llms import llm_factory
    from ragas.metrics.collections import Faithfulness

    client = AsyncOpenAI(base_url=endpoint.base_url, api_key="none")
    metric = Faithfulness(llm=llm_factory(endpoint.model, client=client))
    slots = asyncio.Semaphore(endpoint.concurrency)

    async def score(case):
        async with slots:
            tags = json.dumps([tag.name for tag in case.tags], ensure_ascii=False)
            return (await metric.ascore(DEFAULT_QUESTION, tags, [case.feedback])).value

    async def score_all():
        return await asyncio.gather(*map(score, data.three_tag_cases(rows)))

    began = time.monotonic()
    assert asyncio.run(score_all()) == [1] * rows
    return {"seconds": time.monotonic() - began}


def ours(data: LabelledSet, endpoint: Endpoint, rows: int) -> dict:
    from faithfulness.judges.base import Teaching
    from faithfulness.judges.llm import LlmJudge

    judge = LlmJudge(endpoint, Teaching(list(data.tags.values()), data.examples()))
    began = time.monotonic()
    results = [each for batch in judge.judge(data.three_tag_cases(rows)) for each in batch]
    assert [judgement.verdict for each in results for judgement in each.judgements] == ["yes"] * 3 * rows
    return {"seconds": time.monotonic() - began}


if __name__ == "__main__":
    who, folder, base_url, rows, concurrency = sys.argv[1:]
    endpoint = Endpoint(base_url, "scripted", concurrency=int(concurrency))
    print(
        json.dumps({"stock": stock, "ours": ours}[who](LabelledSet.read(Path(folder)), endpoint, int(rows)))
    )
