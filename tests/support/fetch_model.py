"""Downloads the small model, for tests that then run without a network."""

from huggingface_hub import snapshot_download

SMALL_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"


def fetch():
    return snapshot_download(SMALL_MODEL, ignore_patterns=["onnx/*"])


if __name__ == "__main__":
    fetch()
