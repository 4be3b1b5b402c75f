"""The paper's experiments, each made of ordinary runs, and the probe."""
