"""What each of a `Survey`'s terms adds to the log-odds of a tag that the tagger gave, and of one that it did not.

`benchmarks/local_weights.py` fits both to labelled sets, at every size.
"""

PREDICTED = {
    "mention": 1.05,
    "rival mentioned": -0.95,
    "among rows": 0.57,
    "share": 3.99,
    "share of a rare tag": -3.51,
    "share among topics": -4.9,
    "share lead": 0.21,
    "typicality lead": 2.62,
    "typicality lead of a rare tag": 3.54,
    "typicality lead among topics": 5.82,
    "wording lead": 3.1,
    "meaning lead": 1.31,
    "usual mention missing": -1.41,
    "twin": -1.47,
    "alone": 1.39,
    "fit": 1.18,
    "shortfall": 2.95,
    "shortfall beside a fit": 1.32,
    "shortfall on a short list": 3.47,
    "rival fits": -1.93,
    "use": 0.57,
}
UNPREDICTED = {
    "among rows": 0.63,
    "log share": 1.52,
    "typicality lead": 3.48,
    "wording lead": 4.14,
    "meaning lead": 1.56,
    "mention": 3.14,
    "alone": -0.52,
    "fit": 2.4,
    "meaning lead alone": 3.45,
    "use": 0.77,
    "list length": -0.99,
}
