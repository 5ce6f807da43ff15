"""What reviews add to the evidence."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from faithfulness.domain import Case, CompleteReview, Example, Verdict
from faithfulness.judges.base import Teaching
from faithfulness.judges.local.evidence import Pairs
from faithfulness.judges.local.paraphrases import Paraphrases, voters
from faithfulness.judges.local.regression import Regression
from faithfulness.judges.local.weigher import Weigher
from faithfulness.text import fold

_REGRESSED_FEEDBACK = 1_200  # The pinned and the newest. Older examples still vote on their paraphrases.


@dataclass(slots=True)
class _Reviewed:
    """All that people said of one feedback."""

    examples: list[Example] = field(default_factory=list)
    complete: CompleteReview | None = None

    @property
    def rank(self) -> tuple[bool, int]:
        return max(((example.pinned, example.id) for example in self.examples), default=(False, 0))

    def case(self, in_reference: Case | None) -> Case:
        """With the tags that the tagger gave it, as far as they are known."""
        predicted = {example.tag.name: example.tag for example in self.examples if not example.added}
        if self.complete and (self.complete.case.tags or not self.examples):
            case = self.complete.case
        else:
            case = in_reference or Case(self.examples[0].feedback, ())
            added = {example.tag.name for example in self.examples if example.added}
            case = replace(case, tags=tuple(tag for tag in case.tags if tag.name not in added))
        tags = tuple(({tag.name: tag for tag in case.tags} | predicted).values())
        return replace(case, tags=tags, confidence=(in_reference or case).confidence)


class Learning:
    def __init__(self, weigher: Weigher, teaching: Teaching) -> None:
        found: dict[str, _Reviewed] = defaultdict(_Reviewed)
        for example in teaching.examples:
            found[fold(example.feedback)].examples.append(example)
        for review in teaching.complete_reviews:
            found[fold(review.case.feedback)].complete = review
        self.verdicts: dict[str, dict[str, Verdict]] = {
            key: {example.tag.name: example.verdict for example in reviewed.examples}
            for key, reviewed in found.items()
        }
        """By folded feedback and tag name."""

        voting = voters(teaching.examples)
        points = weigher.points([example.feedback for example in voting])
        self.paraphrases = Paraphrases(voting, points, weigher.tags.column)
        keys = sorted(found, key=lambda key: found[key].rank)[-_REGRESSED_FEEDBACK:]
        self.regression = (
            self._regression(weigher, {key: found[key] for key in keys})
            if keys and weigher.tags.tags
            else None
        )

    def _regression(self, weigher: Weigher, found: dict[str, _Reviewed]) -> Regression:
        tags = weigher.tags
        pairs = Pairs(weigher.weigh([one.case(weigher.cases.get(key)) for key, one in found.items()]))
        said = np.zeros((len(found), len(tags.tags)), np.int8)
        last_tag_ids = np.full(len(found), -1)
        for row, (key, reviewed) in enumerate(found.items()):
            for name, verdict in self.verdicts[key].items():
                said[row, tags.column[name]] = 1 if verdict == "yes" else -1
            # Without the tagger's tags, it would seem that the tagger had missed every right one.
            if reviewed.complete and reviewed.complete.case.tags:
                said[row, [tags.column[tag.name] for tag in reviewed.complete.right_tags]] = 1
                last_tag_ids[row] = reviewed.complete.last_tag_id
        complete = np.array([tag.id for tag in tags.tags])[pairs.columns] <= last_tag_ids[pairs.rows]
        yes = said[pairs.rows, pairs.columns] > 0
        no = (said[pairs.rows, pairs.columns] < 0) | (complete & ~yes)
        return Regression(pairs, yes, no, complete, len(tags.tags))
