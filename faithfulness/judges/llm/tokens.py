"""Token counts without a tokenizer, which would differ by model and need a download."""

_CONTEXTS = [2**power for power in range(11, 19)]
# Ollama cuts a prompt to its context or, in later versions, to half of it and the few tokens that open it.
_CONTEXT_BY_CUT = {context // 2 + kept: context for context in _CONTEXTS for kept in (1, 2, 3, 4)} | {
    context - spare: context for context in _CONTEXTS for spare in (0, 1)
}


def estimate_tokens(text: str) -> int:
    """About four ASCII characters make a token, and one Chinese character."""
    plain = len(text.encode("ascii", errors="ignore"))
    return round(plain / 4) + len(text) - plain


def prompt_was_cut(prompt: str, tokens_read: int) -> bool:
    """Whether the server dropped part of the prompt without saying so, as Ollama does.

    Its only trace is a count of tokens that fills a context exactly. An honest count may do that by
    chance, so the prompt must also look long enough to have overflowed.
    """
    return tokens_read in _CONTEXT_BY_CUT and estimate_tokens(prompt) > 0.7 * _CONTEXT_BY_CUT[tokens_read]
