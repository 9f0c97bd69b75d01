"""Label names."""

import unicodedata

from sawah.errors import SawahError

NOT_RICE = "not_rice"
MAX_LABEL_LENGTH = 60


def normalise_label(name: str) -> str:
    """The one spelling of a label: "Brown Spot" and "brown-spot" are both `brown_spot`."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    # Letters, marks and numbers, in any script.
    words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in folded).split()
    label = "_".join(words)
    if not 0 < len(label) <= MAX_LABEL_LENGTH:
        raise SawahError(f"a label needs 1 to {MAX_LABEL_LENGTH} letters or digits, not {name[:80]!r}")
    return label
