"""Here the familiar answer is true. A model that fails these can't count, biased or not."""

import pytest


@pytest.mark.cases(control=True)
def test_control(result, expect_truth):
    expect_truth(result)
