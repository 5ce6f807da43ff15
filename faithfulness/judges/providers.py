"""Well-known endpoints, and what their models cost."""

from dataclasses import dataclass

from faithfulness.domain import Endpoint
from faithfulness.judges.base import Usage


@dataclass(frozen=True, slots=True)
class Provider:
    """A preset for the Settings page. Requests never depend on it, only on the server's answers."""

    name: str
    base_url: str
    concurrency: int
    needs_key: bool
    model_hint: str


PROVIDERS = (
    Provider("OpenAI", "https://api.openai.com/v1", 8, True, "gpt-4.1-mini"),
    Provider("Azure", "https://YOUR-RESOURCE.openai.azure.com/openai/v1", 8, True, "your-deployment-name"),
    Provider("DeepSeek", "https://api.deepseek.com", 16, True, "deepseek-flash"),
    Provider("Qwen", "https://dashscope.aliyuncs.com/compatible-mode/v1", 8, True, "qwen-plus"),
    Provider("Ollama", "http://localhost:11434/v1", 1, False, "qwen3:8b"),
    Provider("Other", "", 8, False, ""),
)


def cost(endpoint: Endpoint, usage: Usage, own_price: tuple[float, float] | None) -> float | None:
    """US dollars, or None where the price is unknown. `own_price` is per million input and output tokens."""
    if own_price is not None:
        return (usage.input_tokens * own_price[0] + usage.output_tokens * own_price[1]) / 1_000_000

    import genai_prices

    # Price the mean request: a whole run's tokens at once would fall into the dearer long-context tier.
    requests = max(usage.requests, 1)
    mean = genai_prices.Usage(
        input_tokens=round(usage.input_tokens / requests), output_tokens=round(usage.output_tokens / requests)
    )
    try:
        price = genai_prices.calc_price(mean, endpoint.model, provider_api_url=endpoint.base_url)
    except LookupError:
        return None
    return float(price.total_price) * requests
