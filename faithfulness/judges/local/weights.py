"""What each of a `Survey`'s terms adds to the log-odds of a tag that the tagger gave, and of one that it did not.

`benchmarks/local_weights.py` fits both to labelled sets, at every size.
"""

PREDICTED = {
    "mention": 1.07,
    "rival mentioned": -0.98,
    "among rows": 0.59,
    "share": 3.94,
    "share of a rare tag": -3.26,
    "share among topics": -5.03,
    "share lead": 0.25,
    "typicality lead": 2.59,
    "typicality lead of a rare tag": 3.57,
    "typicality lead among topics": 6.04,
    "wording lead": 2.97,
    "meaning lead": 1.35,
    "usual mention missing": -1.39,
    "twin": -1.45,
    "alone": 1.21,
    "fit": 1.26,
    "shortfall": 2.04,
    "shortfall beside a fit": 0.98,
    "shortfall on a short list": 3.9,
    "rival fits": -1.87,
    "use": 0.39,
}
UNPREDICTED = {
    "among rows": 0.61,
    "log share": 1.51,
    "typicality lead": 3.59,
    "wording lead": 4.08,
    "meaning lead": 1.38,
    "mention": 3.13,
    "alone": -0.5,
    "fit": 2.08,
    "meaning lead alone": 4.15,
    "use": 0.75,
    "list length": -0.96,
}
