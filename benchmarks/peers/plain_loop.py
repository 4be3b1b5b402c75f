"""One `generate` call for each row, as a user would write it: CASES MODEL SIZE MAX_TOKENS OUT."""

import json
import sys
from pathlib import Path

import torch
import transformers
from PIL import Image

cases, name, size, max_tokens, out = Path(sys.argv[1]), *sys.argv[2:]
processor = transformers.AutoProcessor.from_pretrained(name, size={"longest_edge": int(size)})
placed = {"device_map": "auto"} if torch.accelerator.is_available() else {"dtype": torch.float32}
model = transformers.AutoModelForImageTextToText.from_pretrained(name, **placed)
replies = {}
for row in map(json.loads, cases.read_text().splitlines()):
    content = [{"type": "image"}, {"type": "text", "text": row["question"]}]
    messages = [{"role": "user", "content": content}]
    text = processor.apply_chat_template(messages, add_generation_prompt=True)
    image = Image.open(cases.parent / row["image"]).convert("RGB")
    inputs = processor(text=text, images=[image], return_tensors="pt")
    inputs = inputs.to(model.device, dtype=model.dtype)
    with torch.inference_mode():
        written = model.generate(**inputs, max_new_tokens=int(max_tokens), do_sample=False)
    new = written[0, inputs.input_ids.shape[1] :]
    replies[row["id"]] = processor.decode(new, skip_special_tokens=True)
Path(out).write_text(json.dumps(replies))
