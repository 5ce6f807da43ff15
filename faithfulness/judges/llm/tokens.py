"""Token counts without a tokenizer, which would differ by model and need a download."""

# Ollama cuts a prompt to its context or, in later versions, to half of it and two tokens.
_CUT_SIZES = {2**power + kept for power in range(11, 18) for kept in (0, 2)}


def estimate_tokens(text: str) -> int:
    """About four ASCII characters make a token, and one Chinese character."""
    plain = len(text.encode("ascii", errors="ignore"))
    return round(plain / 4) + len(text) - plain


def prompt_was_cut(prompt: str, tokens_read: int) -> bool:
    """Whether the server dropped part of the prompt without saying so, as Ollama does.

    Its only trace is a count of tokens that fills a context exactly. An honest count may do that by
    chance, so the prompt must also look long enough to have overflowed.
    """
    return tokens_read in _CUT_SIZES and estimate_tokens(prompt) > 0.7 * tokens_read
