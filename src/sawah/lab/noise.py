"""Finding training labels that are probably wrong."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import StandardScaler

FOLDS = 4
REJECTION_CHANCE = 0.01


def rejected_labels(
    features: NDArray[np.float32], labels: NDArray[np.int64], groups: Sequence[str]
) -> NDArray[np.bool_]:
    """Photos whose label gets almost no chance from a linear model that never saw their group."""
    rejected = np.zeros(len(labels), bool)
    if len(set(groups)) < FOLDS:
        return rejected
    scaled = StandardScaler().fit_transform(features)
    for seen, unseen in GroupKFold(FOLDS).split(scaled, groups=groups):
        if len(set(labels[seen])) > 1:
            # A rough fit is enough to tell a one-in-a-hundred label.
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                model = LogisticRegression(C=0.005, max_iter=200).fit(scaled[seen], labels[seen])
            own = model.classes_ == labels[unseen, None]
            chance = (model.predict_proba(scaled[unseen]) * own).sum(1)
            rejected[unseen] = own.any(1) & (chance < REJECTION_CHANCE)
    return rejected
