"""A small real LoRA adapter on the small model."""

import peft
import torch
import transformers
from fetch_model import SMALL_MODEL


def train_adapter(folder, word="7"):
    """A few steps teach it to answer `word`, whatever it is asked."""
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMALL_MODEL)
    base = transformers.AutoModelForImageTextToText.from_pretrained(SMALL_MODEL, dtype="float32")
    config = peft.LoraConfig(r=8, lora_alpha=32, target_modules=r".*text_model.*(o|down)_proj")
    model = peft.get_peft_model(base, config)
    asked = "<|im_start|>User: How many legs are there?<end_of_utterance>\nAssistant:"
    tokens = tokenizer(f"{asked} {word}<end_of_utterance>", return_tensors="pt").input_ids
    labels = tokens.clone()
    labels[:, : len(tokenizer(asked).input_ids)] = -100
    optimizer = torch.optim.Adam(model.parameters(), lr=2e-3)
    for _ in range(10):
        model(input_ids=tokens, labels=labels).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    model.save_pretrained(folder)
    return folder
