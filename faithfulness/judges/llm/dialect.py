"""What to put in a request, given what the endpoint has refused or required before.

A refusal is the name of a parameter or of a reply format, or one of the constants below.
"""

import re
from typing import Any

THINKS = "thinks"
"""The model reasons before it answers, unless told not to."""
SKIPS = "skips"
"""The model leaves items out, unless the schema counts them."""
SCHEMA_BOUNDS = "schema_bounds"
"""The server takes no lengths in a schema."""

Json = dict[str, Any]

_BOUNDS = ("maxLength", "minItems", "maxItems")
_THINKING_ROOM = 8
_FORMAT = re.compile(r"response_format|json_schema|json_object|json mode|structured output", re.IGNORECASE)


def request_body(model: str, prompt: str, schema: Json, room: int, refusals: frozenset[str]) -> Json:
    """`room` is the number of tokens that the answer may take."""
    # What precedes the last blank line is the same in every request, so servers can cache it.
    instructions, _, question = prompt.rpartition("\n\n")
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": question}]
    if "system" in refusals or not instructions:
        messages = [{"role": "user", "content": prompt}]

    optional: Json = {"temperature": 0}
    # Ollama ignores `max_completion_tokens`, so the older name goes first. Those who refuse it think.
    if "max_tokens" in refusals:
        optional["max_completion_tokens"] = room * _THINKING_ROOM
    else:
        optional["max_tokens"] = room * _THINKING_ROOM if THINKS in refusals else room
    if THINKS in refusals:
        optional |= {"enable_thinking": False, "thinking": {"type": "disabled"}}  # Qwen's, then DeepSeek's.
    if "json_schema" not in refusals:
        shape = _unbounded(schema) if SCHEMA_BOUNDS in refusals else schema
        strict = {"name": "reply", "strict": True, "schema": shape}
        optional["response_format"] = {"type": "json_schema", "json_schema": strict}
    elif "json_object" not in refusals:
        optional["response_format"] = {"type": "json_object"}

    accepted = {name: value for name, value in optional.items() if name not in refusals}
    return {"model": model, **accepted, "messages": messages}


def next_refusal(body: Json, complaint: str, refusals: frozenset[str]) -> str | None:
    """What to change after the server rejected `body`, or None when there is nothing left to try."""
    reply_format: str | None = body.get("response_format", {}).get("type")
    if "enable_thinking" in complaint and THINKS not in refusals:
        return THINKS
    if reply_format == "json_schema" and SCHEMA_BOUNDS not in refusals and _named(_BOUNDS, complaint):
        return SCHEMA_BOUNDS
    if reply_format and _FORMAT.search(complaint):
        return reply_format
    sent = [name for name in body if name not in ("model", "messages", "response_format")]
    if len(body["messages"]) > 1:
        sent.append("system")
    # Where the server names nothing, the reply format is the likeliest cause.
    return _named(tuple(sent), complaint) or reply_format


def _named(names: tuple[str, ...], complaint: str) -> str | None:
    return next((name for name in names if re.search(rf"\b{name}\b", complaint, re.IGNORECASE)), None)


def _unbounded(schema: Json) -> Json:
    return {
        name: _unbounded(value) if isinstance(value, dict) else value
        for name, value in schema.items()
        if name not in _BOUNDS
    }
