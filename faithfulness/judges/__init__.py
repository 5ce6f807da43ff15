"""The judges. Each is handed its examples and knows nothing of the store."""
