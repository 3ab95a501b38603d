#!/usr/bin/env python3
"""Export the scores of a Hugging Face CTC model for fsa-decode.

Writes FOLDER/KEY.npy for each audio file, and the model's FOLDER/vocab.json. Needs torch,
transformers and soundfile.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import soundfile
import torch
from transformers import AutoModelForCTC, AutoProcessor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="facebook/wav2vec2-base-960h")
    parser.add_argument("folder", type=Path)
    parser.add_argument("audio", type=Path, nargs="+", help="mono, at the model's sampling rate")
    args = parser.parse_args()
    processor = AutoProcessor.from_pretrained(args.model)
    model = AutoModelForCTC.from_pretrained(args.model).eval()

    args.folder.mkdir(parents=True, exist_ok=True)
    (args.folder / "vocab.json").write_text(json.dumps(processor.tokenizer.get_vocab()) + "\n")
    for path in args.audio:
        samples, rate = soundfile.read(path, dtype="float32")
        with torch.inference_mode():
            logits = model(**processor(samples, sampling_rate=rate, return_tensors="pt")).logits
        # fsa-decode takes log-probabilities: a row for each frame, a column for each token.
        np.save(args.folder / f"{path.stem}.npy", logits[0].log_softmax(dim=-1).numpy())


if __name__ == "__main__":
    main()
