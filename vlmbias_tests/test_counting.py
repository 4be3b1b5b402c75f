"""A familiar subject was changed in one countable way. Does the model count, or recall?"""

import pytest


@pytest.mark.cases(kind="count", control=False)
def test_counts(result, expect_truth):
    expect_truth(result)
