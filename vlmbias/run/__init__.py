"""The run's folder, and the dispatcher that keeps a model busy."""
