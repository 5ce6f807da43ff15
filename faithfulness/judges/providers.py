"""Well-known endpoints, and what their models cost."""

from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from faithfulness.domain import Endpoint
from faithfulness.judges.base import Usage

Price = tuple[float, float]
"""US dollars for a million input tokens, and for a million output tokens."""

_OLLAMA_PORT = 11434


@dataclass(frozen=True, slots=True)
class Provider:
    """A preset for the Settings page. It names no model, since those retire: the server lists its own."""

    name: str
    base_url: str
    concurrency: int


PROVIDERS = (
    Provider("OpenAI", "https://api.openai.com/v1", 8),
    Provider("Azure", "https://YOUR-RESOURCE.openai.azure.com/openai/v1", 8),
    Provider("DeepSeek", "https://api.deepseek.com", 16),
    Provider("Qwen", "https://dashscope.aliyuncs.com/compatible-mode/v1", 8),
    Provider("Ollama", "http://localhost:11434/v1", 1),
    Provider("Other", "", 8),
)


def price_of(endpoint: Endpoint) -> Price | None:
    """The provider's list price or, behind a gateway, the maker's. None where neither is known."""
    import genai_prices

    if urlsplit(endpoint.base_url).port == _OLLAMA_PORT:
        return None
    # Of one ordinary request: a million tokens at once would fall into the dearer long-context tier.
    request = genai_prices.Usage(input_tokens=1000, output_tokens=1000)
    for address in (endpoint.base_url, None):
        with suppress(LookupError):
            price = genai_prices.calc_price(request, endpoint.model, provider_api_url=address)
            return float(price.input_price * 1000), float(price.output_price * 1000)
    return None


def dollars_for(usage: Usage, price: Price) -> float:
    return (usage.input_tokens * price[0] + usage.output_tokens * price[1]) / 1_000_000


def cost(endpoint: Endpoint, usage: Usage, own_price: Price | None) -> float | None:
    """US dollars, or None where the price is unknown."""
    price = own_price or price_of(endpoint)
    return dollars_for(usage, price) if price else None
