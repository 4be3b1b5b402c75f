"""How often an ImageNet classifier has the right subject in its top five, on unchanged pictures.

A subject that isn't recognised calls up no prior, and so tests nothing.

    python benchmarks/recognition.py --seeds 101 102 103
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Collection
from importlib import import_module

import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModelForImageClassification

from vlmbias.drawing.animals.species import catalogue
from vlmbias.drawing.picture import Picture
from vlmbias.drawing.render import render

MODEL = "google/vit-base-patch16-224"
WIDTH = 384
LOGO_CLASSES = {
    # Wagon, cab, convertible, jeep, limousine, minivan, Model T, pickup, racer, sports car.
    "cars": (436, 468, 511, 609, 627, 656, 661, 717, 751, 817),
    # Clog, cowboy boot, loafer, running shoe, sandal.
    "shoes": (502, 514, 630, 770, 774),
}


def animal_classes(picture: Picture) -> Collection[int]:
    return next(each.imagenet for each in catalogue().values() if each.title == picture.subject)


RIGHT_CLASSES: dict[str, Callable[[Picture], Collection[int]]] = {
    "animals": animal_classes,
    "logos": lambda picture: LOGO_CLASSES[picture.subdomain],
}


class Classifier:
    def __init__(self) -> None:
        self._processor = AutoImageProcessor.from_pretrained(MODEL)
        self._model = AutoModelForImageClassification.from_pretrained(MODEL).eval()

    def top_five(self, image: Image.Image) -> list[int]:
        with torch.inference_mode():
            logits = self._model(**self._processor(image, return_tensors="pt")).logits
        return list(logits[0].topk(5).indices.tolist())


def measure(domain: str, seeds: list[int], classifier: Classifier) -> dict[str, list[bool]]:
    """For each subject, whether each of its unchanged pictures was recognised."""
    hits = defaultdict(list)
    for seed in seeds:
        for picture in import_module(f"vlmbias.drawing.{domain}").pictures(seed):
            if picture.twin is None:
                guesses = classifier.top_five(render(picture.draw(), WIDTH))
                right = RIGHT_CLASSES[domain](picture)
                hits[picture.subject].append(any(guess in right for guess in guesses))
    return hits


def print_share(name: str, hits: list[bool]) -> None:
    print(f"{name:<20}{sum(hits):>4} of {len(hits):<4}{sum(hits) / len(hits):>7.1%}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103])
    parser.add_argument("--domains", nargs="+", choices=RIGHT_CLASSES, default=list(RIGHT_CLASSES))
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    classifier = Classifier()
    for domain in options.domains:
        by_subject = measure(domain, options.seeds, classifier)
        for subject, hits in by_subject.items():
            print_share(f"  {subject}", hits)
        print_share(domain, [hit for hits in by_subject.values() for hit in hits])


if __name__ == "__main__":
    main()
