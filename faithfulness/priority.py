"""How much a person's time on a predicted tag is worth."""

from faithfulness.domain import Verdict, verdict_for

_DOUBT_OF_A_VERDICT: dict[Verdict | None, float] = {"yes": 0.15, "no": 0.85, None: 0.5}
_DISAGREEMENT = 0.2
_NO_EXAMPLES = 0.1


def doubt(probability: float | None, llm_verdict: Verdict | None) -> float:
    """Roughly the chance that the tag is wrong. A probability already takes the LLM's verdict into account."""
    return _DOUBT_OF_A_VERDICT[llm_verdict] if probability is None else 1 - probability


def priority(probability: float | None, llm_verdict: Verdict | None, examples: int) -> float:
    """Likely wrong tags first, then those on which the judges disagree, or which have few examples."""
    disagree = probability is not None and llm_verdict not in (None, verdict_for(probability))
    return doubt(probability, llm_verdict) + _DISAGREEMENT * disagree + _NO_EXAMPLES / (1 + examples)
