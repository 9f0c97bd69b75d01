"""Label names."""

import unicodedata

from sawah.errors import SawahError

NOT_RICE = "not_rice"
MAX_LABEL_LENGTH = 60


def normalise_label(name: str) -> str:
    """The one spelling of a label: "Brown Spot" and "brown-spot" are both `brown_spot`."""
    label = label_spelling(name)
    if not 0 < len(label) <= MAX_LABEL_LENGTH:
        raise SawahError(f"a label needs 1 to {MAX_LABEL_LENGTH} letters or digits, not {name[:80]!r}")
    return label


def label_spelling(name: str) -> str:
    """The letters, marks and numbers of any script, in lower case, with `_` between words."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return "_".join("".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in folded).split())
