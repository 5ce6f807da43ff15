"""What the tag list says about the fields of a column's answers."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from statistics import median

from faithfulness.errors import UserError
from faithfulness.files import prose
from faithfulness.files.cells import Json, Number
from faithfulness.files.field_names import Role, role
from faithfulness.files.prose import key
from faithfulness.files.structure import leaves, opened

_FEWEST_TEXTS = 4


def roles_by_content(sample: Iterable[Json], known: Collection[str]) -> dict[str, Role]:
    """A field holds tags if half its values are listed. Beside one, a field of ever new values is free text."""
    values: defaultdict[str, set[str]] = defaultdict(set)
    filled: Counter[str] = Counter()
    listed: Counter[str] = Counter()
    for answer in sample:
        cells = answer.values() if isinstance(answer, dict) else ()
        names: dict[str, bool] = {}
        with suppress(UserError):
            for keys, leaf in leaves([opened(answer), *map(opened, cells)]):
                if isinstance(leaf, str) and not isinstance(leaf, Number) and leaf:
                    values[keys[-1] if keys else ""].add(leaf)
                    hit = any(key(piece) in known for piece in prose.pieces(leaf[:200], known))
                    inside = [role(name) not in ("other", "reason", "confidence") for name in keys]
                    hit = hit and all(inside) and not prose.is_sentence(leaf[:200])
                    names.update({name: hit or names.get(name, False) for name in keys})
        filled.update(names.keys())
        listed.update(name for name, hit in names.items() if hit)
    tags = [name for name in listed if 2 * listed[name] >= filled[name] and key(name) not in known]
    roles: dict[str, Role] = dict.fromkeys(tags, "tags")
    for name in filled if tags else ():
        ever_new = not listed[name] and len(values[name]) >= max(_FEWEST_TEXTS, 0.9 * filled[name])
        if role(name) == "tags" and ever_new and median(map(prose.length, values[name])) > 2:
            roles[name] = "other"
    return roles
