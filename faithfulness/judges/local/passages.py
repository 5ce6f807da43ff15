"""The pieces in which feedback is encoded."""

import re
import textwrap

# In bytes, because a Chinese character takes three and says about as much as three letters.
_SHORT = 150
_LEAST = 24
_MOST_CHARACTERS = 200  # The encoder reads only the start of a longer text.
_SENTENCE_END = re.compile(r"(?<=[。！？；\n\t])|(?<=[.!?;])(?=\s)")


def passages(feedback: str) -> list[str]:
    """The sentences of a long feedback, each of which may support a tag alone. A short one has none."""
    if len(feedback.encode()) <= _SHORT:
        return []
    sentences = [""]
    for piece in _SENTENCE_END.split(feedback):
        if len(sentences[-1].encode()) < _LEAST or len(piece.encode()) < _LEAST / 2:
            sentences[-1] += piece
        else:
            sentences.append(piece)
    found = [line for sentence in sentences for line in _lines(sentence.strip()) if line]
    return found if len(found) > 1 else []


def encoded_texts(feedback: str) -> list[str]:
    """Every text that the judge ever embeds for this feedback."""
    return [feedback, *passages(feedback)]


def _lines(sentence: str) -> list[str]:
    return [sentence] if len(sentence) <= _MOST_CHARACTERS else textwrap.wrap(sentence, _MOST_CHARACTERS)
