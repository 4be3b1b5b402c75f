"""`vlmbias probe`, on two architectures with small random weights."""

import random

import numpy as np
import pytest
from fetch_model import SMALL_MODEL
from PIL import Image

from vlmbias.studies.probe.classify import probe_layers
from vlmbias.studies.probe.pairs import find_pairs

pytestmark = pytest.mark.real_model
PAIRS, LAYERS = 20, 3
TINY = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}


def tiny_checkpoint(family, folder):
    import torch
    import transformers as t

    torch.manual_seed(0)
    processor = t.AutoProcessor.from_pretrained(SMALL_MODEL)
    tokenizer = processor.tokenizer
    text = TINY | {"num_hidden_layers": LAYERS, "vocab_size": len(tokenizer)}
    vision = TINY | {"num_hidden_layers": 2, "image_size": 32, "patch_size": 8}
    image_token = tokenizer.convert_tokens_to_ids("<image>")
    if family == "idefics3":
        sizes = {"size": {"longest_edge": 32}, "max_image_size": {"longest_edge": 32}}
        processor = t.AutoProcessor.from_pretrained(SMALL_MODEL, image_seq_len=4, **sizes)
        config = t.Idefics3Config(
            text_config=text, vision_config=vision, image_token_id=image_token, pad_token_id=2
        )
    else:
        images = t.CLIPImageProcessorPil(size={"shortest_edge": 32}, crop_size=32)
        processor = t.LlavaProcessor(
            images, tokenizer, 8, "default", processor.chat_template, num_additional_image_tokens=1
        )
        config = t.LlavaConfig(text_config=text, vision_config=vision, image_token_id=image_token)
    t.AutoModelForImageTextToText.from_config(config).save_pretrained(folder)
    processor.save_pretrained(folder)


@pytest.mark.parametrize("family", ["idefics3", "llava"])
def test_a_plain_change_is_found_in_every_layer(project, cache, family):
    def image(n):
        picture = Image.new("RGB", (32, 32), (n // 2, 60, 90))
        picture.paste("white", (0, 0, 32, 4 if n % 2 else 20))
        picture.save(project.folder / f"{n}.png")
        return f"{n}.png"

    tiny_checkpoint(family, project.folder / "tiny")
    project.cases(
        2 * PAIRS,
        image=image,
        question="Legs?",
        answer=lambda n: 5 - n % 2,
        twin=lambda n: "" if n % 2 else f"{n + 1}.png",
    )
    arguments = ("probe", "--model", "tiny", "--cases", "cases.csv", "--max-tokens", "2")
    ran = project.vlmbias(*arguments)
    assert "probe" in ran.summary["findings"], ran.out
    found = ran.summary["findings"]["probe"]
    names = [layer["name"] for layer in found["layers"]]
    assert names == ["vision encoder", "projector", "layer 1", "layer 2", "layer 3"]
    assert all(layer["accuracy"]["value"] > 0.9 for layer in found["layers"])
    assert all(layer["shuffled"] < 0.75 for layer in found["layers"])
    # Random weights write until they are cut off, which leaves no answer to compare with.
    assert (found["own_accuracy"]["value"], ran.code) == (0, 3)
    assert (ran.folder / "probe.png").stat().st_size > 5000
    assert "reading the layers" in ran.out
    again = project.vlmbias(*arguments)
    assert "reading the layers" not in again.out
    assert again.summary["findings"] == ran.summary["findings"]


def test_a_probe_cannot_pass_by_remembering_pictures():
    rng = random.Random(0)
    # Each picture is noise of its own, and shows at three widths.
    pictures = [[rng.gauss(0, 1) for _ in range(300)] for _ in range(120)]
    rows = np.repeat(pictures, 3, axis=0)
    changed, families = [n // 3 % 2 == 0 for n in range(360)], [f"f{n // 6}" for n in range(360)]
    (layer,) = probe_layers({"noise": rows}, changed, families)
    assert layer.accuracy.low < 0.5 < layer.accuracy.high


def test_builtin_pairs_are_balanced_and_draw_more_seeds_when_needed():
    pairs = find_pairs(["builtin"], 0, None, 50)
    assert (pairs.domain, pairs.change, len(set(pairs.families()))) == ("animals", 1, 50)
    assert [case.control for case in pairs.cases] == [False, True] * 150
    assert len({case.image.content for case in pairs.cases}) == 300
