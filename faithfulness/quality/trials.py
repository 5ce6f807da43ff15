"""Whether the examples help, or one change does: reviewed rows judged with them and without."""

import random
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, replace

from faithfulness.domain import Case, Example, Verdict
from faithfulness.duplicates import near_duplicate_pairs
from faithfulness.errors import UserError
from faithfulness.i18n import _
from faithfulness.judges import factory
from faithfulness.judges.base import Teaching, Usage
from faithfulness.judges.settings import JudgeKind, JudgeSettings
from faithfulness.project import Project
from faithfulness.runs import costs, teaching
from faithfulness.stats.agreement import Agreement, agreement, chance_of_difference
from faithfulness.store import examples, feedback, runs, settings, tags
from faithfulness.store.database import now

TRIAL_ROWS = 200
MINIMUM_TRIAL = 10
JOB = "trial"
_FOLDS = 5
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


def can_run_trial(project: Project) -> bool:
    return project.read(examples.reviewed_feedback) >= MINIMUM_TRIAL


def too_few() -> str:
    return _("This needs at least {count} reviewed rows. Review a few more first.", count=MINIMUM_TRIAL)


def quote(
    project: Project, judge: JudgeSettings, rows: int = TRIAL_ROWS, tweak: Tweak | None = None
) -> costs.Quote | None:
    """At most this: the half of the requests that go without examples are shorter."""
    held_out = _held_out(_shuffled(teaching.current(project).examples), rows, tweak)
    return costs.quote(project, held_out[:30], 2 * len(held_out), judge, project.read(runs.latest_question))


def run_trial(
    project: Project, judge: JudgeSettings, rows: int = TRIAL_ROWS, tweak: Tweak | None = None
) -> Trial:
    """Judge reviewed rows with and without examples. Neither a row nor its near-duplicates are among its examples."""
    stored, supplies = (
        teaching.current(project, project.read(runs.latest_question)),
        teaching.supplies(project),
    )
    known = _shuffled(stored.examples)
    held_out = _held_out(known, rows, tweak)
    folds = [held_out[start::_FOLDS] for start in range(_FOLDS)]
    lessons = _lessons(known, folds)
    usage, erasures = Usage(), project.revision().erasures

    def verdicts(
        groups: Iterable[tuple[Sequence[Case], Sequence[Example]]],
        alter: Callable[[Teaching], Teaching] = lambda taught: taught,
    ) -> _Verdicts:
        nonlocal usage
        found: _Verdicts = {}
        for cases, shown in groups:
            lesson = alter(_only(stored, shown))
            listed = lesson.by_id
            asked = [replace(case, tags=tuple(listed[tag.id] for tag in case.tags)) for case in cases]
            for batch in factory.build(judge, lesson, supplies).judge(asked):
                if project.revision().erasures != erasures:
                    raise UserError(_("Feedback was erased meanwhile, so the test stopped. Start it again."))
                for result in batch:
                    found |= {(result.case.feedback, j.tag.id): j.verdict for j in result.judgements}
                    usage += result.usage
        return {pair: verdict for pair, verdict in found.items() if not tweak or pair[1] == tweak.tag_id}

    people = {(example.feedback, example.tag.id): example.verdict for example in known}

    def agreed(found: _Verdicts) -> float:
        return sum(people[pair] == verdict for pair, verdict in found.items()) / len(found)

    groups = list(zip(folds, lessons, strict=True))
    without = verdicts(groups, tweak.before) if tweak else verdicts([(held_out, [])])
    taught = verdicts(groups, tweak.after) if tweak else verdicts(groups)
    curve = []
    if not judge.asks_a_model and not tweak:
        most = min(len({example.feedback for example in lesson}) for lesson in lessons)
        steps = [
            (
                size,
                agreed(
                    verdicts(
                        (fold, _first(lesson, size)) for fold, lesson in zip(folds, lessons, strict=True)
                    )
                ),
            )
            for size in _CURVE
            if size < 0.8 * most
        ]
        curve = [(0, agreed(without)), *steps, (most, agreed(taught))]

    with project.writing() as db:
        outcomes = [
            Outcome(feedback.find(db, text) or 0, tag_id, people[text, tag_id], before, after)
            for (text, tag_id), before in without.items()
            if before and (after := taught[text, tag_id])
        ]
        trial = Trial(
            judge.model if judge.asks_a_model else "",
            now(),
            outcomes,
            len(without) - len(outcomes),
            usage,
            curve,
        )
        settings.put(db, _key(judge.kind, tweak), asdict(trial))
    return trial


def last_trial(project: Project, judge: JudgeKind, tweak: Tweak | None = None) -> Trial | None:
    with project.reading() as db:
        saved = settings.get(db, _key(judge, tweak))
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


def _key(judge: JudgeKind, tweak: Tweak | None) -> str:
    return f"trial {judge} {tweak.tag_id} {tweak.name}" if tweak else f"trial {judge}"


def _only(stored: Teaching, shown: Sequence[Example]) -> Teaching:
    feedback_ids = {example.feedback_id for example in shown}
    complete = [review for review in stored.complete_reviews if review.case.id in feedback_ids]
    return replace(stored, examples=shown, complete_reviews=complete)


def _shuffled(known: Sequence[Example]) -> list[Example]:
    """In a random order, the same each time, in which a feedback's examples stay together."""
    return sorted(known, key=lambda example: random.Random(example.feedback).random())


def _held_out(known: Sequence[Example], rows: int, tweak: Tweak | None) -> list[Case]:
    predicted = defaultdict(list)
    for example in known:
        if not example.added:
            predicted[example.feedback].append(example.tag)
    testing = {
        e.feedback: predicted[e.feedback]
        for e in known
        if not e.added and (not tweak or (e.tag.id == tweak.tag_id and e.feedback_id not in tweak.rests_on))
    }
    if len(testing) < MINIMUM_TRIAL:
        raise UserError(too_few())
    return [Case(text, tuple(testing[text])) for text in list(testing)[:rows]]


def _lessons(known: Sequence[Example], folds: Sequence[Sequence[Case]]) -> list[list[Example]]:
    texts = list({example.feedback for example in known})
    members = [(number, case.feedback) for number, fold in enumerate(folds) for case in fold]
    barred = {
        (members[i][0], texts[j]) for i, j in near_duplicate_pairs([text for _fold, text in members], texts)
    }
    return [
        [example for example in known if (number, example.feedback) not in barred]
        for number in range(len(folds))
    ]


def _first(lesson: Sequence[Example], rows: int) -> list[Example]:
    kept = set(list(dict.fromkeys(example.feedback for example in lesson))[:rows])
    return [example for example in lesson if example.feedback in kept]
