"""Asked by name whether this is the familiar subject, does the model notice that it isn't?"""

import pytest


@pytest.mark.cases(kind="identify", control=False)
def test_identifies(result, expect_truth):
    expect_truth(result)
