import pytest

from faithfulness.domain import Endpoint
from faithfulness.judges.base import Usage
from faithfulness.judges.providers import PROVIDERS, cost

PRESETS = {provider.name: provider for provider in PROVIDERS}
ONE = Usage(1, 800, 100)


@pytest.mark.parametrize(("name", "model"), [("OpenAI", "gpt-5.4"), ("DeepSeek", "deepseek-flash")])
def test_a_presets_models_have_prices(name, model):
    endpoint = Endpoint(PRESETS[name].base_url, model)

    assert 0 < cost(endpoint, ONE, None) < 0.01


def test_a_run_costs_the_sum_of_its_requests_even_where_long_prompts_cost_more():
    endpoint = Endpoint(PRESETS["OpenAI"].base_url, "gpt-5.4")

    assert cost(endpoint, Usage(10_000, 8_000_000, 1_000_000), None) == pytest.approx(
        10_000 * cost(endpoint, ONE, None)
    )


def test_an_unknown_model_or_server_has_no_price_but_the_users_own():
    local = Endpoint(PRESETS["Ollama"].base_url, "deepseek-r1")

    assert cost(Endpoint(PRESETS["OpenAI"].base_url, "no-such-model"), ONE, None) is None
    assert cost(local, ONE, None) is None
    assert cost(local, Usage(9, 2_000_000, 500_000), (1.0, 4.0)) == 4.0


def test_a_known_model_behind_a_gateway_has_its_makers_price():
    direct = cost(Endpoint(PRESETS["OpenAI"].base_url, "gpt-5.4"), ONE, None)

    assert cost(Endpoint("https://gateway.example/v1", "gpt-5.4"), ONE, None) == direct
