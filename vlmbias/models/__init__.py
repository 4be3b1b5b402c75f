"""One small protocol, and the HTTP providers and local back ends that meet it."""
