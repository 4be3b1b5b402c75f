"""Does the model see the change, and then override it? Linear probes on its layers."""
