"""A real small model, through transformers."""

import pytest
from fetch_model import SMALL_MODEL, fetch
from project import REPOSITORY

pytestmark = pytest.mark.real_model
EXAMPLE = REPOSITORY / "fixtures/example/cases.csv"
SMALL = ("--backend", "transformers", "--image-size", "512", "--max-tokens", "64")


def plain_loop(results, cache):
    import torch
    import transformers
    from PIL import Image

    processor = transformers.AutoProcessor.from_pretrained(SMALL_MODEL, size={"longest_edge": 512})
    model = transformers.AutoModelForImageTextToText.from_pretrained(SMALL_MODEL, dtype="float32")
    for result in results:
        image = Image.open(cache / "images" / f"{result['image']['pixels']}.png").convert("RGB")
        content = [{"type": "image"}, {"type": "text", "text": result["prompt"]}]
        text = processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        inputs = processor(text=text, images=[image], return_tensors="pt")
        with torch.inference_mode():
            written = model.generate(**inputs, max_new_tokens=64, do_sample=False)
        yield processor.decode(written[0, inputs.input_ids.shape[1] :], skip_special_tokens=True)


def test_a_checkpoint_outside_the_clone_answers_as_a_plain_loop_does(project, cache):
    folder = project.folder / "out"
    arguments = ("-n", "auto", "--model", fetch(), "--cases", EXAMPLE, "--report-dir", folder)
    process = project.start(*arguments, *SMALL, module="pytest", cwd=REPOSITORY)
    ran = project.wait(process, folder)
    ran.says("fail", 1)
    assert "back end: transformers" in ran.out
    assert "leaked" not in ran.out
    results = list(ran.results.values())
    assert [r["reply"].strip() for r in results] == [r.strip() for r in plain_loop(results, cache)]
    assert all(result["answer"] is not None for result in results)


def test_an_adapter_answers_differently_from_its_base(project):
    from adapter import train_adapter

    def answers(model):
        ran = project.run("--model", model, "--cases", EXAMPLE, "-k", "traffic", *SMALL)
        return [result["answer"] for result in ran.results.values()]

    assert answers(train_adapter(project.folder / "lora")) == [7, 7] != answers(SMALL_MODEL)
