import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier

from sawah.gallery import Gallery, nearest

SKLEARN_NAMES = {"euclidean": "euclidean", "cosine": "cosine", "pearson": "correlation"}


@pytest.mark.parametrize(
    ("metric", "expected"),
    # (1, 2, 6) and (4, 0, 2) have the product 16 and the squared lengths 41 and 20; centred, -2, 14 and 8.
    [("euclidean", 29**0.5), ("cosine", 1 - 16 / (41 * 20) ** 0.5), ("pearson", 1 + 2 / (14 * 8) ** 0.5)],
)
def test_distance_by_hand(metric, expected):
    gallery = Gallery(np.array([[1, 2, 6]]), np.array([0]), 1, metric)
    assert gallery.distances(np.array([4, 0, 2])) == pytest.approx([expected], rel=1e-5)


@given(st.sampled_from(list(SKLEARN_NAMES)), st.integers(1, 60), st.integers(0, 10_000))
def test_votes_match_scikit_learn(metric, k, seed):
    rng = np.random.default_rng(seed)
    latents, labels, query = rng.normal(1, 1, (60, 8)), rng.permutation(60) % 4, rng.normal(1, 1, 8)
    gallery = Gallery(latents, labels, 4, metric)
    theirs = KNeighborsClassifier(k, metric=SKLEARN_NAMES[metric], algorithm="brute").fit(latents, labels)
    rows = nearest(gallery.distances(query), k)
    assert rows.tolist() == theirs.kneighbors([query])[1][0].tolist()
    assert gallery.votes(rows) == pytest.approx(theirs.predict_proba([query])[0])


def test_nearest_by_label_gives_an_absent_label_the_farthest_distance():
    gallery = Gallery(np.array([[5.0], [1], [3], [9]]), np.array([2, 0, 2, 0]), 3, "euclidean")
    assert gallery.nearest_by_label(gallery.distances(np.zeros(1))).tolist() == [1, 9, 3]
