"""A verdict's reason: the evidence that pointed its way, in the feedback's language."""

from faithfulness.domain import Verdict
from faithfulness.judges.local.evidence import Evidence
from faithfulness.judges.local.learning import Opinion
from faithfulness.judges.local.passages import encoded_texts
from faithfulness.text import Language, shorten

_QUOTE_LENGTH = {"en": 120, "zh": 60}
_NOTABLE = 0.05

_SENTENCES = {
    "example yes": (
        "It resembles “{}”, where a reviewer accepted this tag.",
        "它与「{}」相似，复核人认可了那条反馈的这个标签。",
    ),
    "example no": (
        "It resembles “{}”, where a reviewer rejected this tag.",
        "它与「{}」相似，复核人否定了那条反馈的这个标签。",
    ),
    "reviews yes": ("The reviews so far speak for this tag.", "已有的审核结果支持这个标签。"),
    "reviews no": ("The reviews so far speak against this tag.", "已有的审核结果不支持这个标签。"),
    "mention": ("It mentions “{}”.", "反馈提到了「{}」。"),
    "meaning yes": ("“{}” is close to the tag's meaning.", "「{}」与标签的含义相近。"),
    "meaning no": ("No passage clearly points to this tag.", "反馈中没有明确指向这个标签的内容。"),
    "rows yes": ("Similar feedback tends to get this tag.", "相似的反馈多带有这个标签。"),
    "rows no": ("Similar feedback tends to get other tags.", "相似的反馈多带有别的标签。"),
    "rival": ("“{}” fits better.", "「{}」更贴切。"),
    "thin": ("There is little evidence either way.", "正反两方面的依据都不多。"),
}


def reason(feedback: str, language: Language, verdict: Verdict, evidence: Evidence, opinion: Opinion) -> str:
    def say(key: str, quoted: str = "") -> str:
        english, chinese = _SENTENCES[key]
        return (chinese if language == "zh" else english).format(shorten(quoted, _QUOTE_LENGTH[language]))

    side = 1 if verdict == "yes" else -1
    said = []
    if side * opinion.from_reviews > 0 and (alike := [e for e in opinion.examples if e.verdict == verdict]):
        said.append(say(f"example {verdict}", alike[0].feedback))
    elif side * opinion.from_reviews > _NOTABLE:
        said.append(say(f"reviews {verdict}"))
    if verdict == "yes" and evidence.mention:
        said.append(say("mention", evidence.mention))
    if verdict == "yes" and evidence.from_meaning > _NOTABLE:
        said.append(say("meaning yes", encoded_texts(feedback)[evidence.passage]))
    if verdict == "no" and evidence.from_meaning < -_NOTABLE and not evidence.mention:
        said.append(say("meaning no"))
    if side * evidence.from_other_rows > _NOTABLE:
        said.append(say(f"rows {verdict}"))
    if verdict == "no" and evidence.rival:
        said.append(say("rival", evidence.rival.name))
    return ("" if language == "zh" else " ").join(said) or say("thin")
