"""What a tag's rows typically say."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from faithfulness.project import Project
from faithfulness.quality.counts import Count, TrueCounts
from faithfulness.quality.scope import TaggedRows, remembered, rows_of, vectors
from faithfulness.store import Database, feedback, tallies

_QUOTES = 3
_CANDIDATES = 40


def typical(project: Project, counts: TrueCounts, wanted: Sequence[Count]) -> dict[int, list[str]]:
    """By tag id: the rows nearest to the middle of those that have it, but none that was found wrong."""
    rows = rows_of(project, counts.run, counts.scope)
    given = remembered(project, ("candidates", counts.scope), None, lambda: _candidates(rows))
    with project.reading() as db:
        added = defaultdict(list)
        decided = [d for d in tallies.decided(db, counts.run.id) if d.verdict == "yes" and not d.predicted]
        in_scope = set(rows[rows.among(d.feedback_id for d in decided)].feedback_ids.tolist())
        for d in decided:
            if d.feedback_id in in_scope:
                added[d.tag_id].append(d.feedback_id)
        found = {}
        for count in wanted:
            pairs = [(id, tag_id) for tag_id in count.family for id in given.get(tag_id, ())][:_CANDIDATES]
            ids = tallies.not_rejected(db, counts.run.id, pairs)
            ids += [id for tag_id in count.family for id in added[tag_id][:_CANDIDATES]]
            found[count.tag.id] = _central(db, list(dict.fromkeys(ids)))
    return found


def _candidates(rows: TaggedRows) -> dict[int, list[int]]:
    found = defaultdict(list)
    for id, tag_ids in dict(rows.pairs()).items():
        for tag_id in tag_ids:
            found[tag_id].append(id)
    return {tag_id: ids[:_CANDIDATES] for tag_id, ids in found.items()}


def _central(db: Database, ids: Sequence[int]) -> list[str]:
    if (found := vectors(db, ids)) is not None:
        ids = [ids[place] for place in np.argsort(-found @ found.mean(axis=0))]
    texts = feedback.texts(db, ids[:_QUOTES])
    return [texts[id] for id in ids[:_QUOTES] if id in texts]
