"""With no reviews, and few other rows or none."""

import pytest

from faithfulness.domain import Case, Example, Tag
from faithfulness.judges.base import Teaching
from faithfulness.judges.local import LocalJudge
from tests.judges.local.support import judgement, judgements

# A feedback, a tag that fits it, and that tag's definition. Each tag is unrelated to the feedback before it.
ENGLISH = [
    ("It closes by itself as soon as I tap upload.", "Bug", "Something is broken."),
    ("Way too expensive for what it offers.", "Pricing", "What the product costs."),
    ("I can't sign in, the password reset email never comes.", "Login", "Signing in and passwords."),
    ("Every page loads really slowly.", "Performance", "Speed and responsiveness."),
    ("Too many pop-up adverts.", "Advertising", "Adverts shown to users."),
    ("My parcel arrived two weeks late.", "Delivery", "Shipping and couriers."),
]
CHINESE = [
    ("一打开相机应用就崩溃。", "BUG", "功能出错或无法使用。"),
    ("快递晚了两个星期才到。", "物流", "配送与快递。"),
    ("开屏的推销弹窗太多了。", "广告", "应用内的广告。"),
    ("收不到验证码，进不去账号。", "登录", "登录与账号问题。"),
    ("页面加载特别慢，老是卡。", "性能", "速度与流畅度。"),
    ("会员太贵了，不值这个钱。", "价格", "产品的收费高低。"),
]


def vouched_for(judgement):
    return judgement.verdict == "yes" and not judgement.cannot_tell


def scenes(rows, defined):
    tags = [Tag(name, definition=definition if defined else "") for _, name, definition in rows]
    return [(feedback, tags[i], tags[(i + 1) % len(tags)]) for i, (feedback, _, _) in enumerate(rows)]


@pytest.mark.parametrize(
    ("feedback", "fitting", "unrelated"),
    [scene for rows in (ENGLISH, CHINESE) for defined in (False, True) for scene in scenes(rows, defined)],
)
def test_the_only_tag_known_is_accepted_if_it_fits_and_never_if_unrelated(
    embed, feedback, fitting, unrelated
):
    found = [judgement(LocalJudge(embed, [tag], []), feedback, tag) for tag in (fitting, unrelated)]
    assert found[0].verdict == "yes"
    assert found[1].verdict == "no" or found[1].cannot_tell
    assert found[0].probability > found[1].probability


def test_plainly_fitting_and_plainly_unrelated_tags_get_their_verdicts(embed):
    tags = [Tag("Map"), Tag("Bug"), Tag("Pricing"), Tag("Dark mode")]
    found = judgements(LocalJudge(embed, tags, []), [Case("App freezes when I open the map", tuple(tags))])
    assert [(one.verdict, one.cannot_tell) for one in found] == [("yes", False)] * 2 + [("no", False)] * 2
    assert [one.reason for one in found[:2]] == ["It says “map”.", "It says “freezes”."]


def test_it_cannot_tell_a_fault_from_a_wish_without_grounds_until_one_correction(embed):
    tags = (Tag("功能优化"), Tag("BUG"))
    judge = LocalJudge(embed, tags, [])
    case = Case("关注列表的排序太乱了，找不到最近更新的人", tags)
    assert [(one.cannot_tell, one.unsure) for one in judgements(judge, [case])] == [(True, True)] * 2
    reviewed = "关注列表排序很乱，最近更新的人根本找不到"
    taught = judge.learn(
        Teaching(examples=[Example(1, reviewed, tags[0], "yes"), Example(2, reviewed, tags[1], "no")])
    )
    assert [(one.verdict, one.cannot_tell) for one in judgements(taught, [case])] == [
        ("yes", False),
        ("no", False),
    ]


@pytest.mark.parametrize("name", ["Other", "General feedback", "其他", "Sonstiges"])
def test_a_catch_all_fits_when_no_other_tag_does(embed, name):
    tags = [Tag(name), Tag("Pricing"), Tag("Delivery"), Tag("Login")]
    judge = LocalJudge(embed, tags, [])
    assert judgement(judge, "Greetings from Lisbon!", tags[0]).verdict == "yes"
    specific = judgement(judge, "The delivery of my parcel took two weeks.", tags[0])
    assert (specific.verdict, specific.better_tag) == ("no", "Delivery")


@pytest.mark.parametrize("rows", [ENGLISH, CHINESE])
def test_a_tiny_run_that_is_half_wrong_does_not_mislead_it(embed, rows):
    cases = [Case(feedback, tuple(tags)) for feedback, *tags in scenes(rows, defined=False)]
    judge = LocalJudge(embed, [case.tags[0] for case in cases], cases)
    found = judgements(judge, cases)
    assert all(one.verdict == "yes" for one in found[::2])
    assert not any(map(vouched_for, found[1::2]))


def test_a_tag_on_every_row_is_not_right_for_that(embed):
    tag = Tag("Delivery")
    cases = [Case(feedback, (tag,)) for feedback, _, _ in ENGLISH]
    assert [*map(vouched_for, judgements(LocalJudge(embed, [tag], cases), cases))] == [False] * 5 + [True]


def test_a_new_tag_in_a_large_run_is_judged_by_its_meaning(embed, demo):
    tag = Tag("Delivery", "module")
    judge = LocalJudge(embed, [*demo.tags.values(), tag], demo.cases)
    found = [judgement(judge, feedback, tag) for feedback in (ENGLISH[-1][0], ENGLISH[1][0], ENGLISH[2][0])]
    assert [*map(vouched_for, found)] == [True, False, False]
    assert found[2].verdict == "no"


def test_a_passage_past_the_encoders_reach_supports_its_tag(embed):
    passage, tag = "My parcel arrived two weeks late.", Tag("Delivery")
    feedback = "The colours of the new theme are lovely and the fonts are crisp. " * 20 + passage
    found = judgement(LocalJudge(embed, [tag], []), feedback, tag)
    assert (found.verdict, found.reason) == ("yes", f"“{passage}” is close to what “Delivery” means.")


def test_a_rejection_names_the_tag_that_fits_better_in_the_feedbacks_language(embed):
    wrong, right = Tag("登录"), Tag("物流")
    found = judgement(LocalJudge(embed, [wrong, right], []), "快递晚了两个星期才到。", wrong)
    assert found.reason.endswith("更像是「物流」。")
    assert found.statement == "这条反馈属于「登录」。"


def test_a_tag_of_another_kind_is_no_rival(embed):
    wrong, other = Tag("Login", "module"), Tag("Delivery", "topic")
    found = judgement(LocalJudge(embed, [wrong, other], []), "My parcel arrived two weeks late.", wrong)
    assert found.verdict == "no"
    assert "Delivery" not in found.reason
