"""Check the tags that a model puts on user feedback."""

import os

# ragas reads this once, and takes no spelling but "true".
os.environ["RAGAS_DO_NOT_TRACK"] = "true"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
