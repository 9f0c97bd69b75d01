"""Generated pictures for tests."""

import io

import numpy as np
from PIL import Image, ImageDraw

GROUNDS = [(70, 130, 60), (190, 170, 90), (70, 90, 160), (170, 80, 90), (120, 120, 120)]


def pattern(kind, seed, size=(320, 240)):
    """Spots, lines or boxes on a ground. Pictures of one kind look alike; `seed` places the marks."""
    rng = np.random.default_rng([kind, seed])
    width, height = size
    ground = rng.normal(GROUNDS[kind % len(GROUNDS)], 12, (6, 8, 3)).clip(0, 255).astype(np.uint8)
    image = Image.fromarray(ground).resize(size)
    draw = ImageDraw.Draw(image)
    for _ in range(rng.integers(15, 40)):
        x, y, reach = rng.uniform(0, width), rng.uniform(0, height), rng.uniform(0.02, 0.06) * width
        colour = tuple(rng.integers(0, 50, 3) + rng.choice([10, 190]))
        if kind % 3 == 0:
            draw.ellipse((x, y, x + 2 * reach, y + reach), colour)
        elif kind % 3 == 1:
            draw.line((x, y - 4 * reach, x + reach, y + 4 * reach), colour, max(1, width // 80))
        else:
            draw.rectangle((x, y, x + 2 * reach, y + 2 * reach), None, colour, max(1, width // 100))
    return image


def saved(image, format, **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def jpeg(image, **options):
    return saved(image, "JPEG", **{"quality": 92, **options})


def write_folders(root, labels, count, first_seed=0):
    """`count` pictures in a folder for each label."""
    for kind, label in enumerate(labels):
        (root / label).mkdir(parents=True)
        for seed in range(first_seed, first_seed + count):
            pattern(kind, seed).save(root / label / f"{seed}.jpg")
    return root
