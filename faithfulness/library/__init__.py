"""Tags, rules, examples and erasure."""
