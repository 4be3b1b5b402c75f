"""From "Vision Language Models are Biased" (arXiv 2505.23941): the mean of its five models."""

ACCURACY = 0.1705
BIAS_RATE = 0.7570
ACCURACY_BY_DOMAIN = {
    "animals": 0.0212,
    "logos": 0.0613,
    "flags": 0.0925,
    "pieces": 0.2625,
    "boards": 0.0226,
    "illusions": 0.5087,
    "grids": 0.2244,
}
