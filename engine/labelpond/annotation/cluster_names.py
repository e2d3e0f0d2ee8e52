"""Suggesting a name for each cluster of photos, by SigLIP's reading of words."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from labelpond.annotation.pretrained import embed_texts

EVERYDAY_SUBJECTS = """
    people, portraits, children, crowds, a party, a wedding, a concert, sport, swimming, cycling,
    work, costumes, dogs, cats, horses, farm animals, birds, fish, insects, reptiles, bears,
    big cats, deer, elephants, monkeys, wildlife, flowers, trees, forest, gardens, plants, fields,
    mountains, snow, desert, rocks, rivers, lakes, the sea, beaches, underwater, sky, sunsets,
    night, fire, cities, streets, houses, villages, churches, temples, castles, ruins, bridges,
    statues, markets, factories, rooms, kitchens, furniture, cars, racing cars, trucks, trains,
    boats, aircraft, motorcycles, machines, tools, electronics, clothes, toys, food, fruit, drinks,
    signs, documents, screenshots, charts, maps, drawings, paintings, shapes, textures,
    aerial views, microscopy, medical scans
"""


def suggest_names(means: np.ndarray, concepts: Sequence[str]) -> list[str]:
    """Give each cluster a different name: one of these concepts, or an everyday subject.

    `means` holds each cluster's mean SigLIP vector.
    """
    subjects = [subject.strip() for subject in EVERYDAY_SUBJECTS.split(",")]
    names = list({name.casefold(): name for name in [*subjects, *concepts]}.values())
    cosines = means @ embed_texts([f"a photo of {name}." for name in names]).T
    # Some words suit every photo. Half of that is taken off, so that a name is apt and also tells
    # its cluster from the others.
    _, chosen = linear_sum_assignment(cosines - cosines.mean(axis=0) / 2, maximize=True)
    return [names[column] for column in chosen]
