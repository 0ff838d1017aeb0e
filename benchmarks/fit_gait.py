"""Fit presets/gait.toml and presets/anchors.toml to published joint angles.

uv run python benchmarks/fit_gait.py FOLDER

FOLDER holds a CSV file for each study, with the columns activity, condition, percent, angle and
mean_deg. Studies put their zeros and their foot contacts in different places, so their mean does
not quite stand on the ground. The fit is the least change that makes it: the foot lies flat in
mid-stance, in double support both feet are on their treads, and a swinging foot clears a slope.
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

PRESETS = Path(__file__).parents[1] / "presets"
STUDIES = ("camargo2021", "riener2002", "winter")
JOINTS = ("hip_flexion", "knee_flexion", "ankle_dorsiflexion")
PHASE, KEPT = np.arange(100) / 100, slice(None, None, 4)
WAVES = np.array([wave(2 * np.pi * n * PHASE) for n in range(1, 7) for wave in (np.sin, np.cos)])
ANKLE, BALL, HEEL = 0.085, 0.17, -0.06  # An adult's foot from under the ankle, in leg lengths.
TIP, CLEARANCE = 0.22, 0.025
POINTED = np.radians(5)
UPHILL_STRIKE = 0.5  # The share of a level heel strike's pitch that is left against a slope.
# A step's advance and rise in leg lengths, the share of a stride at toe-off, and the flat foot's.
ACTIVITIES = {
    "level_walk": (0.76, 0.0, 0.62, (0.14, 0.30)),
    "stair_ascent": (0.34, 0.2, 0.63, (0.12, 0.40)),
    "stair_descent": (0.34, -0.2, 0.6, (0.16, 0.32)),
    "ramp_ascent": (0.8, 0.156, 0.63, None),
    "ramp_descent": (0.68, -0.135, 0.62, None),
}
CREDIT = """\
# From Camargo, Ramanathan, Flanagan and Young (J Biomech 2021, CC BY 4.0); Riener, Rabuffetti and
# Frigo (Gait Posture 2002); Winter (J Mot Behav 1983); and Bovi, Rabuffetti, Mazzoleni and Ferrarin
# (Gait Posture 2011). benchmarks/fit_gait.py writes this file.
"""


def read(file: Path) -> dict[tuple[str, str], np.ndarray]:
    """Each activity's angles in radians, averaged over the study's conditions."""
    curves = defaultdict(lambda: defaultdict(list))
    for row in csv.DictReader(file.read_text().splitlines()):
        point = float(row["percent"]) / 100, np.radians(float(row["mean_deg"]))
        curves[row["activity"], row["angle"]][row["condition"]].append(point)
    return {
        key: np.mean([np.interp(PHASE, *np.transpose(each)) for each in conditions.values()], 0)
        for key, conditions in curves.items()
    }


def hip_over_footprint(hip, knee, pitch, slope):
    """(ahead, up) as complex numbers, so that a product turns them."""
    pivot = np.where(pitch > 0, HEEL, BALL)
    ankle = (pivot + (1j * ANKLE - pivot) * np.exp(1j * pitch)) * np.exp(1j * slope)
    return ankle + 0.5j * (np.exp(1j * hip) + np.exp(1j * (hip - knee)))


def scuffing(hip, knee, pitch, hips, activity):
    """How far short of its clearance the swinging sole is, over an even slope."""
    advance, rise, toe_off, _ = ACTIVITIES[activity]
    swing, slope = np.flatnonzero(toe_off < PHASE), np.arctan2(rise, advance)
    ankle = hips[swing - 50] - 0.5j * (np.exp(1j * hip) + np.exp(1j * (hip - knee)))[swing]
    ends = (np.array([[HEEL], [TIP]]) - 1j * ANKLE) * np.exp(1j * pitch[swing])
    heights = (ankle * np.exp(-1j * slope) + ends).imag.min(0)
    needed = CLEARANCE * np.sin(np.pi * (PHASE[swing] - toe_off) / (1 - toe_off)) ** 0.5
    return (needed - heights).clip(0) * (PHASE[swing] > toe_off + 0.1)


def fit(activity: str, mean: list, level_pitch: np.ndarray | None) -> np.ndarray:
    """The thigh's angle to the vertical, the knee's bend, and the foot's pitch to the ground."""
    advance, rise, toe_off, flat = ACTIVITIES[activity]
    both = np.flatnonzero(toe_off - 0.5 >= PHASE)

    def curves(x):
        shift, zeros, changes = x[0], x[1:4], x[4:].reshape(3, -1) @ WAVES
        shifted = [np.interp(PHASE + shift, PHASE, each, period=1) for each in mean]
        hip, knee, ankle = shifted + zeros[:, None] + changes
        if flat:
            return np.array([hip, knee, hip - knee + ankle])
        # No study has the ankle on a slope. The foot rolls as on the level, but downhill nobody
        # pushes off, so there the ankle does not point.
        pointed = hip - knee - np.arctan2(rise, advance) - (POINTED if rise < 0 else np.inf)
        rolled = np.minimum(level_pitch, level_pitch * (UPHILL_STRIKE if rise > 0 else 1))
        pointed = np.where(toe_off > PHASE, np.minimum(pointed, 0), pointed)
        return np.array([hip, knee, np.maximum(rolled, pointed)])

    def misfit(x):
        hip, knee, pitch = curves(x)
        hips = hip_over_footprint(hip, knee, pitch, 0 if flat else np.arctan2(rise, advance))
        apart = (hips[both + 50] - hips[both] - complex(advance, rise)) / 0.01
        lying = pitch[(flat[0] <= PHASE) & (flat[1] >= PHASE)] if flat else np.zeros(1)
        priors = x[:4] / [0.005, 0.05, 0.01, 0.05]
        low = [] if flat else scuffing(hip, knee, pitch, hips, activity) / 0.005
        changes = x[4:] / np.radians(0.7)
        return np.r_[priors, changes, apart.real, apart.imag, lying / np.radians(2), low]

    x = least_squares(misfit, np.zeros(4 + 3 * len(WAVES))).x
    moved = np.degrees((x[4:].reshape(3, -1) @ WAVES).std(1)).round(1)
    print(f"{activity}: delayed {x[0]:.1%}, zeros {np.degrees(x[1:4]).round(1)}, RMS {moved}")
    return curves(x)


def obliquity(bovi: dict, activity: str) -> np.ndarray:
    """Only the first half of Bovi's stride is steady, and the second half mirrors it."""
    half = bovi.get((f"{activity}_last_step", "pelvis_obliquity_up"), 0 * PHASE)[:50]
    return np.r_[half, -half] @ WAVES[:2].T @ WAVES[:2] / 50


def anchors(fitted: dict) -> str:
    """For each state, the weights by which the level's pitch comes nearest to that on stairs."""
    level, tables = fitted["level_walk"][2], ""
    for state, at, span in (
        ("lift", 81, (66, 96)),
        ("contact", 0, (0, 12)),
        ("release", 62, (40, 62)),
    ):
        heels, toes = [], []
        for pitch in (fitted["stair_descent"][2], level, fitted["stair_ascent"][2]):
            own, wanted = level[slice(*span)], pitch[slice(*span)]
            heels.append(round(float(np.clip(np.polyfit(own, wanted, 1)[0], 0, 1)), 2))
            toes.append(round(float(np.sin(heels[-1] * level[at] - pitch[at])), 2) + 0.0)
        tables += f"\n[{state}]\nheel = {heels}\ntoe = {toes}\n"
    incline = round(np.degrees(np.arctan2(*ACTIVITIES["stair_ascent"][1::-1])))
    return f"""\
# The stair paper's toe and heel weights for each state of a foot, at anchor inclines in degrees.
# heel: the share that is kept of the clip's own heel-to-toe roll.
# toe:  how far the foot is tipped onto its toes besides: the heel's rise, in lengths of the foot.
#
{CREDIT}incline = [{-incline}, 0, {incline}]
{tables}"""


def main(folder: Path) -> None:
    studies, bovi = (
        [read(folder / f"{name}.csv") for name in STUDIES],
        read(folder / "bovi2011.csv"),
    )
    fitted: dict[str, np.ndarray] = {}
    text = f"""\
# One leg over a stride, from its landing, in degrees: the thigh ahead of the vertical, the knee's
# bend, the toes above the ground's slope, and that hip above the other. A step goes `advance` ahead
# and `rise` up, in leg lengths. The foot leaves the ground at the share `toe_off` of the stride.
#
{CREDIT}"""
    for activity, (advance, rise, toe_off, _) in ACTIVITIES.items():
        found = [[s[activity, j] for s in studies if (activity, j) in s] for j in JOINTS]
        mean = [np.mean(each or [0 * PHASE], 0) for each in found]
        fitted[activity] = fit(activity, mean, fitted["level_walk"][2] if fitted else None)
        text += f"\n[{activity}]\nadvance = {advance}\nrise = {rise}\ntoe_off = {toe_off}\n"
        rows = [*fitted[activity], obliquity(bovi, activity)]
        for name, curve in zip(("thigh", "knee", "pitch", "obliquity"), rows, strict=True):
            text += f"{name} = {(np.degrees(curve[KEPT]).round(1) + 0.0).tolist()}\n"
    (PRESETS / "gait.toml").write_text(text)
    (PRESETS / "anchors.toml").write_text(anchors(fitted))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
