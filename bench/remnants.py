"""What is left of a dwarf in a file of bodies."""
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass
class Bodies:
    light: Array
    at: Array
    velocity: Array
    mass: Array


def read_table(path: Path) -> Array:
    """The numbers of an ECSV file."""
    return np.loadtxt([line for line in path.read_text().splitlines() if not line.startswith("#")][1:], ndmin=2)


def read_bodies(path: Path) -> Bodies:
    rows = read_table(path)
    return Bodies(rows[:, 0] == 0, rows[:, 2:5], rows[:, 5:8], rows[:, 8])


def core_of(bodies: Bodies) -> tuple[Array, Array]:
    """The place and velocity of the densest tenth of the stars, by shrinking spheres."""
    at, velocity = bodies.at[bodies.light], bodies.velocity[bodies.light]
    sample = at[::max(1, len(at) // 500)]
    spacings = np.sort(np.linalg.norm(sample[:, None] - sample, axis=2), axis=1)[:, len(sample) // 20]
    centre = sample[np.argmin(spacings)]
    for _ in range(10):
        nearest = np.argsort(np.linalg.norm(at - centre, axis=1))[:len(at) // 10]
        centre = at[nearest].mean(axis=0)
    return centre, velocity[nearest].mean(axis=0)


def bound_stars(bodies: Bodies, centre: Array, drift: Array) -> float:
    """Their share in per cent, in the spherical well of the bodies that are bound themselves."""
    radii = np.linalg.norm(bodies.at - centre, axis=1)
    order = np.argsort(radii)
    radii, kinetic = radii[order], 0.5 * ((bodies.velocity[order] - drift)**2).sum(axis=1)
    bound = np.ones(len(order), dtype=bool)
    for _ in range(20):
        mass = bodies.mass[order] * bound
        bound = kinetic < np.cumsum(mass) / radii + np.cumsum((mass / radii)[::-1])[::-1] - mass / radii
    return float(100 * bound[bodies.light[order]].mean())


def energy_of(bodies: Bodies, eps2: float) -> float:
    """By direct summation."""
    energy = float(0.5 * bodies.mass @ (bodies.velocity**2).sum(axis=1))
    at = bodies.at - bodies.at.mean(axis=0)
    squares = (at**2).sum(axis=1)
    for first in range(0, len(at), 256):
        part = slice(first, first + 256)
        distances = np.sqrt(np.abs(squares[part, None] + squares - 2 * at[part] @ at.T) + eps2)
        energy -= float(0.5 * bodies.mass[part] @ (1 / distances) @ bodies.mass)
    return energy + float(0.5 * bodies.mass @ bodies.mass / np.sqrt(eps2))
