"""What cheaper networks would cost on `val`: python benchmarks/compression.py DATA WORK

WORK is the work folder of a finished `sawah train DATA --recipe field`. Nothing is trained again.
"""

import copy
import sys
from pathlib import Path

import torch
from levers import trained_networks
from torch.nn.utils import prune

from sawah.lab.backbone import infer
from sawah.lab.losses import brier_score
from sawah.lab.markdown import table


def smaller(encoder, side):
    encoder.image_size = side
    if hasattr(encoder.backbone, "set_input_size"):
        encoder.backbone.set_input_size(img_size=side)


def fewer_tokens(encoder, block, share):
    """After `block`, keep the patches that its class token attended to most."""
    attention, seen = encoder.backbone.blocks[block - 1].attn, []
    attention.qkv.register_forward_hook(lambda _layer, _inputs, output: seen.append(output))

    def keep(_layer, inputs):
        (tokens,) = inputs
        queries, keys, _ = seen.pop().unflatten(-1, (3, attention.num_heads, -1)).permute(2, 0, 3, 1, 4)
        scores = (queries[:, :, :1] @ keys[:, :, 1:].mT * attention.scale).softmax(-1).mean((1, 2))
        rows = scores.topk(round(scores.shape[1] * share)).indices + 1
        return torch.cat([tokens[:, :1], tokens.take_along_dim(rows[..., None], 1)], 1)

    encoder.backbone.blocks[block].register_forward_pre_hook(keep)


def fewer_channels(encoder, share):
    """Silence the inner channels of each block that count least for its output."""
    for name, layer in encoder.backbone.named_modules():
        if name.endswith("pw_proj.conv"):
            prune.ln_structured(layer, "weight", share, n=2, dim=1)


def main(data, work):
    run, networks = trained_networks(Path(data), Path(work))
    student, teacher = networks.stages(run, run.train)
    trials = {
        "Student": (student, lambda encoder: None),
        "Student at 224 px": (student, lambda encoder: smaller(encoder, 224)),
        "Student without 20% of inner channels": (student, lambda encoder: fewer_channels(encoder, 0.2)),
        "Second stage": (teacher, lambda encoder: None),
        "Second stage at 196 px": (teacher, lambda encoder: smaller(encoder, 196)),
        "Second stage, 70% of tokens after block 4": (teacher, lambda encoder: fewer_tokens(encoder, 4, 0.7)),
        "Second stage, 50% of tokens after block 8": (teacher, lambda encoder: fewer_tokens(encoder, 8, 0.5)),
    }
    labels, rows = run.label_ids(run.val), []
    for name, (network, change) in trials.items():
        encoder = copy.deepcopy(network.encoder)
        change(encoder)
        logits = infer(encoder, run.val, encoder.image_size, name)[:, : network.logit_count]
        rows.append(
            [name, f"{(logits.argmax(1) == labels).float().mean():.3f}", f"{brier_score(logits, labels):.3f}"]
        )
    print(table(["network", "top-1 of its logits", "Brier score"], rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
