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
SMALL_CONTEXT = "small_context"
"""The allowance for an answer may not fit beside the prompt, so the server is left to set it."""
SWITCHES = "switches"
"""The server rejects some way to turn thinking off, and does not say which."""

Json = dict[str, Any]

_BOUNDS = ("maxLength", "minItems", "maxItems")
_THINKING_ROOM = 8
_EFFORTS = ("none", "minimal", "low")  # OpenAI's and Ollama's. Each model takes only some.
_THINKING_OFF: Json = {
    "enable_thinking": False,  # Qwen
    "thinking": {"type": "disabled"},  # DeepSeek
    "chat_template_kwargs": {"enable_thinking": False, "thinking": False},  # vLLM and llama.cpp
}
_FORMAT = re.compile(r"response_format|json_schema|json_object|json mode|structured output", re.IGNORECASE)


def allowance(room: int, refusals: frozenset[str]) -> int:
    """The tokens for an answer that needs `room`, and for any thinking. Those who refuse `max_tokens` think."""
    return room * _THINKING_ROOM if refusals & {THINKS, "max_tokens"} else room


def request_body(model: str, prompt: str, schema: Json, room: int, refusals: frozenset[str]) -> Json:
    """`room` is the number of tokens that the answer may take."""
    # What precedes the last blank line is the same in every request, so servers can cache it.
    instructions, _, question = prompt.rpartition("\n\n")
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": question}]
    if "system" in refusals or not instructions:
        messages = [{"role": "user", "content": prompt}]

    optional: Json = {"temperature": 0}
    if SMALL_CONTEXT not in refusals:
        # Ollama ignores `max_completion_tokens`, so the older name goes first.
        name = "max_completion_tokens" if "max_tokens" in refusals else "max_tokens"
        optional[name] = allowance(room, refusals)
    if refusals & {THINKS, "max_tokens"} and SWITCHES not in refusals:
        optional |= _THINKING_OFF
        if effort := next((each for each in _EFFORTS if f"effort {each}" not in refusals), None):
            optional["reasoning_effort"] = effort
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
    switches = [name for name in (*_THINKING_OFF, "reasoning_effort") if name in body]
    if "enable_thinking" in complaint and not switches and THINKS not in refusals:
        return THINKS
    if reply_format == "json_schema" and SCHEMA_BOUNDS not in refusals and _named(_BOUNDS, complaint):
        return SCHEMA_BOUNDS
    if reply_format and _FORMAT.search(complaint):
        return reply_format
    sent = [name for name in body if name not in ("model", "messages", "response_format")]
    if len(body["messages"]) > 1:
        sent.append("system")
    named = _named(tuple(sent), complaint)
    if named == "reasoning_effort":
        return f"effort {body[named]}"
    # Where the server names nothing, these are the likeliest causes.
    return named or (SWITCHES if switches else reply_format)


def _named(names: tuple[str, ...], complaint: str) -> str | None:
    return next((name for name in names if re.search(rf"\b{name}\b", complaint, re.IGNORECASE)), None)


def _unbounded(schema: Json) -> Json:
    return {
        name: _unbounded(value) if isinstance(value, dict) else value
        for name, value in schema.items()
        if name not in _BOUNDS
    }
