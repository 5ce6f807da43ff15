from faithfulness.domain import Case


def judgements(judge, cases):
    return [one for batch in judge.judge(cases) for judged in batch for one in judged.judgements]


def judgement(judge, feedback, tag):
    return judgements(judge, [Case(feedback, (tag,))])[0]
