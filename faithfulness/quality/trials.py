"""Whether the examples help, or one change does: reviewed rows judged with them and without."""

import random
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from statistics import fmean

from faithfulness.domain import Case, Example, Verdict
from faithfulness.duplicates import near_duplicate_pairs
from faithfulness.errors import JudgeError, UserError
from faithfulness.i18n import _
from faithfulness.judges import factory
from faithfulness.judges.base import Teaching, Usage
from faithfulness.judges.settings import JudgeKind, JudgeSettings
from faithfulness.project import Project
from faithfulness.runs import costs, teaching
from faithfulness.stats.agreement import Agreement, agreement, chance_of_difference
from faithfulness.store import feedback, judgements, runs, settings, tags, tallies
from faithfulness.store.database import now

TRIAL_ROWS = 200
MINIMUM_TRIAL = 10
JOB = "trial"
_FOLDS = 5
_SPARE_REQUESTS = 20
_CURVE = (10, 25, 50, 100, 200, 400, 800, 1_600, 3_200, 6_400)

_Verdicts = dict[tuple[str, int], Verdict | None]


@dataclass(frozen=True, slots=True)
class Tweak:
    """A change to one tag. It is tested on that tag's reviewed rows, and both sides have the examples."""

    tag_id: int
    name: str
    """Tells it from the tag's other changes."""
    before: Callable[[Teaching], Teaching]
    after: Callable[[Teaching], Teaching]
    rests_on: Collection[int] = ()
    """The feedback that it was drafted from, which cannot test it."""


@dataclass(frozen=True, slots=True)
class Outcome:
    """One held-out tag: the people's verdict, and the judge's without and with the examples."""

    feedback_id: int
    tag_id: int
    person: Verdict
    without: Verdict
    taught: Verdict


@dataclass(frozen=True, slots=True)
class Trial:
    model: str
    time: str
    outcomes: Sequence[Outcome]
    unjudged: int
    usage: Usage
    curve: Sequence[tuple[int, float]]
    """For the local judge: the reviewed rows it learned from, and the share of tags on which it then agreed."""

    @property
    def before(self) -> Agreement:
        return agreement((o.person, o.without) for o in self.outcomes)

    @property
    def after(self) -> Agreement:
        return agreement((o.person, o.taught) for o in self.outcomes)

    @property
    def fixed(self) -> list[Outcome]:
        return [o for o in self.outcomes if o.without != o.taught == o.person]

    @property
    def broken(self) -> list[Outcome]:
        return [o for o in self.outcomes if o.taught != o.without == o.person]

    @property
    def chance(self) -> float:
        net: defaultdict[int, int] = defaultdict(int)
        for o in self.outcomes:
            net[o.feedback_id] += (o.taught == o.person) - (o.without == o.person)
        return chance_of_difference(list(net.values()))


def can_run_trial(project: Project, run_id: int | None = None) -> bool:
    return len(_testable(project, teaching.current(project).examples, None, run_id)) >= MINIMUM_TRIAL


def too_few() -> str:
    return _("This needs at least {count} reviewed rows. Review a few more first.", count=MINIMUM_TRIAL)


def quote(
    project: Project,
    judge: JudgeSettings,
    rows: int = TRIAL_ROWS,
    tweak: Tweak | None = None,
    run_id: int | None = None,
) -> costs.Quote | None:
    """At most this: the half of the requests that go without examples are shorter."""
    held_out = _held_out(project, _shuffled(teaching.current(project).examples), rows, tweak, run_id)
    return costs.quote(project, held_out, 2 * len(held_out), judge, _question(project, run_id))


def run_trial(
    project: Project,
    judge: JudgeSettings,
    rows: int = TRIAL_ROWS,
    tweak: Tweak | None = None,
    run_id: int | None = None,
) -> Trial:
    """Judge reviewed rows, of one run or of all, with and without examples.

    Neither a row nor its near-duplicates are among its examples.
    """
    stored = teaching.current(project, _question(project, run_id))
    known = _shuffled(stored.examples)
    held_out = _held_out(project, known, rows, tweak, run_id)
    folds = [held_out[start::_FOLDS] for start in range(_FOLDS)]
    groups = list(zip(folds, _examples_for(known, folds), strict=True))
    bench = _Bench(project, judge, stored, run_id, quote(project, judge, rows, tweak, run_id))
    without = bench.verdicts(groups, tweak.before) if tweak else bench.verdicts([(held_out, [])])
    taught = bench.verdicts(groups, tweak.after) if tweak else bench.verdicts(groups)
    tested = [pair for pair in without if not tweak or pair[1] == tweak.tag_id]
    people = {(example.feedback, example.tag.id): example.verdict for example in known}

    curve = []
    if not judge.asks_a_model and not tweak:
        most = min(len({example.feedback for example in shown}) for _fold, shown in groups)
        steps = {
            size: bench.verdicts((fold, _first(shown, size)) for fold, shown in groups)
            for size in _CURVE
            if size < 0.8 * most
        }
        curve = [
            (size, fmean(people[pair] == verdict for pair, verdict in found.items()))
            for size, found in {0: without, **steps, most: taught}.items()
        ]

    with project.writing() as db:
        outcomes = [
            Outcome(feedback.find(db, text) or 0, tag_id, people[text, tag_id], before, after)
            for text, tag_id in tested
            if (before := without[text, tag_id]) and (after := taught[text, tag_id])
        ]
        model = judge.model if judge.asks_a_model else ""
        trial = Trial(model, now(), outcomes, len(tested) - len(outcomes), bench.spending.used, curve)
        settings.put(db, _key(judge.kind, tweak, run_id), asdict(trial))
    return trial


class _Bench:
    """Judges held-out rows, and sends a model little more than was quoted."""

    def __init__(
        self,
        project: Project,
        judge: JudgeSettings,
        stored: Teaching,
        run_id: int | None,
        quoted: costs.Quote | None,
    ) -> None:
        self._project, self._judge, self._stored = project, judge, stored
        self._supplies, self._erasures = teaching.supplies(project, run_id), project.revision().erasures
        self.spending = self._supplies.spending
        self._quoted = quoted.usage.requests if quoted else 0

    def verdicts(
        self,
        groups: Iterable[tuple[Sequence[Case], Sequence[Example]]],
        alter: Callable[[Teaching], Teaching] = lambda taught: taught,
    ) -> _Verdicts:
        found: _Verdicts = {}
        for cases, shown in groups:
            taught = alter(_only(self._stored, shown))
            listed = taught.by_id
            asked = [replace(case, tags=tuple(listed[tag.id] for tag in case.tags)) for case in cases]
            for batch in factory.build(self._judge, taught, self._supplies).judge(asked):
                self._stop_if_spoiled()
                found |= {(one.case.feedback, j.tag.id): j.verdict for one in batch for j in one.judgements}
        return found

    def _stop_if_spoiled(self) -> None:
        if self._project.revision().erasures != self._erasures:
            raise UserError(_("Feedback was erased meanwhile, so the test stopped. Start it again."))
        if self.spending.used.requests > self._quoted + max(_SPARE_REQUESTS, 0.1 * self._quoted):
            raise JudgeError(
                _(
                    "The test stopped after {sent:,} requests, where {quoted:,} were quoted, since so many had to "
                    "be repeated. Try another model, or start again: the replies so far are not paid for twice.",
                    sent=self.spending.used.requests,
                    quoted=self._quoted,
                )
            )


def last_trial(
    project: Project, judge: JudgeKind, tweak: Tweak | None = None, run_id: int | None = None
) -> Trial | None:
    with project.reading() as db:
        saved = settings.get(db, _key(judge, tweak, run_id))
    if not saved:
        return None
    return Trial(
        **saved | {"outcomes": [Outcome(**o) for o in saved["outcomes"]], "usage": Usage(**saved["usage"])}
    )


def described(project: Project, outcomes: Sequence[Outcome]) -> list[tuple[str, str, Verdict]]:
    """The feedback, the tag and the people's verdict, for those not erased since."""
    with project.reading() as db:
        texts, names = feedback.texts(db, (o.feedback_id for o in outcomes)), tags.names(db)
    return [(texts[o.feedback_id], names[o.tag_id], o.person) for o in outcomes if o.feedback_id in texts]


def _key(judge: JudgeKind, tweak: Tweak | None, run_id: int | None) -> str:
    if tweak:
        return f"trial {judge} {tweak.tag_id} {tweak.name}"
    return f"trial {judge} run {run_id}" if run_id else f"trial {judge}"


def _question(project: Project, run_id: int | None) -> str:
    return project.read(runs.existing, run_id).question if run_id else project.read(runs.latest_question)


def _only(stored: Teaching, shown: Sequence[Example]) -> Teaching:
    feedback_ids = {example.feedback_id for example in shown}
    complete = [review for review in stored.complete_reviews if review.case.id in feedback_ids]
    return replace(stored, examples=shown, complete_reviews=complete)


def _shuffled(known: Sequence[Example]) -> list[Example]:
    """In a random order, the same each time, in which a feedback's examples stay together."""
    return sorted(known, key=lambda example: random.Random(example.feedback).random())


def _testable(
    project: Project, known: Sequence[Example], tweak: Tweak | None, run_id: int | None
) -> list[Case]:
    """Each with its reviewed tags that a tagger gave, or that the run's tagger gave."""
    if run_id:
        given = {(d.feedback_id, d.tag_id) for d in project.read(tallies.decided, run_id) if d.predicted}
    else:
        given = {(e.feedback_id, e.tag.id) for e in known if not e.added}
    predicted = defaultdict(list)
    for example in known:
        if (example.feedback_id, example.tag.id) in given and not (
            tweak and example.feedback_id in tweak.rests_on
        ):
            predicted[example.feedback].append(example.tag)
    return [
        Case(text, tuple(reviewed))
        for text, reviewed in predicted.items()
        if not tweak or any(tag.id == tweak.tag_id for tag in reviewed)
    ]


def _held_out(
    project: Project, known: Sequence[Example], rows: int, tweak: Tweak | None, run_id: int | None
) -> list[Case]:
    if len(cases := _testable(project, known, tweak, run_id)) < MINIMUM_TRIAL:
        raise UserError(too_few())
    if not run_id:
        return cases[:rows]
    ids = {example.feedback: example.feedback_id for example in known}
    with project.reading() as db:
        in_run = judgements.cases(db, run_id, [ids[case.feedback] for case in cases[:rows]], tags.by_id(db))
    confidence = {case.feedback: case.confidence for case in in_run}
    return [replace(case, confidence=confidence.get(case.feedback, {})) for case in cases[:rows]]


def _examples_for(known: Sequence[Example], folds: Sequence[Sequence[Case]]) -> list[list[Example]]:
    texts = list({example.feedback for example in known})
    members = [(number, case.feedback) for number, fold in enumerate(folds) for case in fold]
    barred = {
        (members[i][0], texts[j]) for i, j in near_duplicate_pairs([text for _fold, text in members], texts)
    }
    return [
        [example for example in known if (number, example.feedback) not in barred]
        for number in range(len(folds))
    ]


def _first(shown: Sequence[Example], rows: int) -> list[Example]:
    kept = set(list(dict.fromkeys(example.feedback for example in shown))[:rows])
    return [example for example in shown if example.feedback in kept]
