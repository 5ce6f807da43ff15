from hypothesis import given
from hypothesis import strategies as st

from faithfulness.ui.access.attempts import FROM_ALL_CLIENTS, FROM_ONE_CLIENT, WINDOW_SECONDS, Attempts


def guess(attempts, address, now=0):
    allowed = attempts.allows(address, now)
    if allowed:
        attempts.record_failure(address, now)
    return allowed


def test_a_client_may_try_again_after_a_minute():
    attempts = Attempts()
    assert sum(guess(attempts, "192.0.2.1") for _ in range(100)) == FROM_ONE_CLIENT
    assert not attempts.allows("192.0.2.1", WINDOW_SECONDS - 1)
    assert attempts.allows("192.0.2.1", WINDOW_SECONDS)


def test_many_clients_share_a_limit_that_lifts_after_a_minute():
    attempts = Attempts()
    assert sum(guess(attempts, f"192.0.2.{n}") for n in range(100)) == FROM_ALL_CLIENTS
    assert attempts.allows("198.51.100.1", WINDOW_SECONDS)


def test_an_ipv6_network_is_one_client_but_mapped_ipv4_addresses_are_not():
    attempts = Attempts()
    assert sum(guess(attempts, f"2001:db8::{n}") for n in range(10)) == FROM_ONE_CLIENT
    assert sum(guess(attempts, f"::ffff:192.0.2.{n}") for n in range(10)) == 10


@given(st.text() | st.ip_addresses().map(str), st.lists(st.floats(0, 3 * WINDOW_SECONDS), max_size=200))
def test_one_client_never_locks_out_another(address, times):
    attempts = Attempts()
    for now in sorted(times):
        guess(attempts, address, now)
        assert attempts.allows("someone else", now)
