"""What goes into a scene, and the files of a set of them."""

from pathlib import Path
from random import Random

from PIL import Image

from labelpond.annotation.synthetic import backdrops, objects
from labelpond.annotation.synthetic.canvas import LIGHTS, Canvas
from labelpond.spreadsheets import write_csv

TEST_EVERY = 4
GROUNDS = {
    "sea": backdrops.sea,
    "grass": backdrops.grass,
    "desert": backdrops.desert,
    "snow": backdrops.snow,
}
# A concept, how it is drawn, and its chance in each light or on each ground that allows it.
BEHIND_THE_GROUND = (
    ("sun", objects.sun, {"sky": 0.4, "sunset": 0.8}),
    ("moon", objects.moon, {"night": 0.65}),
    ("cloud", objects.clouds, {"sky": 0.55, "sunset": 0.3}),
    ("mountain", backdrops.mountains, {"sea": 0.25, "grass": 0.4, "desert": 0.25, "snow": 0.7}),
)
ON_THE_GROUND = (
    ("flowers", objects.flowers, {"grass": 0.45}),
    ("tree", objects.trees, {"grass": 0.55, "snow": 0.55}),
    ("boat", objects.boat, {"sea": 0.55}),
)


def write_scenes(folder: Path, count: int = 240, seed: int = 0) -> None:
    """Write JPEGs to `photos/`, with every fourth in `test.csv` and the rest in `train.csv`."""
    (folder / "photos").mkdir(parents=True, exist_ok=True)
    train: list[tuple[str, str]] = []
    test: list[tuple[str, str]] = []
    for number in range(1, count + 1):
        image, tags = draw_scene(Random(f"{seed}/{number}"))
        name = f"photos/scene-{number:04}.jpg"
        image.save(folder / name, quality=92, subsampling=0)
        (train if number % TEST_EVERY else test).append((name, ",".join(tags)))
    write_csv(folder / "train.csv", ["image", "labels"], train)
    write_csv(folder / "test.csv", ["image", "labels"], test)


def draw_scene(random: Random) -> tuple[Image.Image, list[str]]:
    light = random.choices(list(LIGHTS), weights=(5, 3, 2))[0]
    ground = random.choices(list(GROUNDS), weights=(3, 4, 2, 2))[0]
    canvas, tags = Canvas(LIGHTS[light], random), [light]
    backdrops.sky(canvas)
    layers = (*BEHIND_THE_GROUND, (ground, GROUNDS[ground], {ground: 1.0}), *ON_THE_GROUND)
    for concept, draw, chances in layers:
        if random.random() < chances.get(light, chances.get(ground, 0)):
            draw(canvas)
            tags.append(concept)
    return canvas.finished(), tags
