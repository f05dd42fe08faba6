"""One region with its causes on its left and its effects on its right, and where they lie in the brain."""

import numpy as np
import pandas as pd

from dagscope.base.wording import counted, shortened
from dagscope.data.facts import COORDINATES, LABEL, region_facts
from dagscope.drawing.style import MUTED
from dagscope.graph.edges import Kind
from dagscope.publish.brain import marks
from dagscope.publish.brain.outline import Camera, outline
from dagscope.publish.brain.scene import Scene
from dagscope.publish.brain.space import placed, view

MOST_NEIGHBOURS = 40
ROW, REACH, LEAST_HEIGHT = 34, 150, 440


def neighbourhood(scene: Scene, name: str) -> str:
    touching = scene.edges[(scene.edges["source"] == name) != (scene.edges["target"] == name)]
    edges = touching.head(MOST_NEIGHBOURS)
    edges = edges.assign(other=edges["source"].where(edges["source"] != name, edges["target"]))
    in_brain = region_facts(scene.dataset, *COORDINATES) is not None
    sides = _sides(edges, name)
    height = max(
        LEAST_HEIGHT, ROW * max(sum(len(part) + 1.5 for part in side.values()) for side in sides.values())
    )
    middle = np.array([400 if in_brain else 560, marks.TOP + 50 + height / 2])
    regions = {region.Index: region for region in scene.regions.itertuples()}

    body = []
    for sign, side in sides.items():
        x, anchor = middle[0] + sign * REACH, "start" if sign > 0 else "end"
        y = middle[1] - ROW * (sum(len(part) + 1.5 for part in side.values()) - 1) / 2
        for heading, part in side.items():
            body.append(marks.text(x + sign * 16, y, heading, anchor=anchor, font_weight="bold"))
            places = np.column_stack([np.full(len(part), x), y + ROW * np.arange(1, len(part) + 1)])
            y += ROW * (len(part) + 1.5)
            body.append(_spokes(part, name, places, middle, sign))
            for other, place in zip(part["other"], places, strict=True):
                words = shortened(getattr(regions[other], LABEL), 24)
                label = marks.text(place[0] + sign * 16, place[1], words, anchor=anchor)
                body.append(
                    marks.region_mark(regions[other], marks.dot(place, 9, regions[other].colour) + label)
                )
    own = regions[name]
    body.append(marks.region_mark(own, marks.dot(middle, 20, own.colour)))
    body.append(marks.text(middle[0], marks.TOP + 20, getattr(own, LABEL), 21, "middle", font_weight="bold"))
    if edges.empty:
        body.append(
            marks.text(
                middle[0], middle[1] + 50, "None of these edges touches it.", anchor="middle", fill=MUTED
            )
        )
    if in_brain:
        body.append(_inset(scene, edges, name, Camera(0, 90, 950, middle[1], 2.2)))
    cut = (
        f"The {len(edges)} strongest of its {counted(len(touching), 'edge')} are drawn."
        if len(touching) > len(edges)
        else ""
    )
    return marks.page(scene, middle[1] + height / 2, body, marks.line_keys(scene, edges), [cut])


def _sides(edges: pd.DataFrame, name: str) -> dict[int, dict[str, pd.DataFrame]]:
    """The headed lists on the left (−1) and the right (1). Edges without an arrow even the two out."""
    arrows = edges["kind"] == Kind.DIRECTED
    causes, effects = (edges[arrows & (edges[end] == name)] for end in ("target", "source"))
    others = edges[~arrows]
    on_left = int(np.clip((len(edges) + 1) // 2 - len(causes), 0, len(others)))
    sides = {
        -1: {"Causes": causes, "No direction": others[:on_left]},
        1: {"Effects": effects, "No direction": others[on_left:]},
    }
    return {
        sign: {heading: part for heading, part in side.items() if len(part)} for sign, side in sides.items()
    }


def _spokes(edges: pd.DataFrame, name: str, places: np.ndarray, middle: np.ndarray, sign: int) -> str:
    outer = places - [sign * 11, 0]
    controls = np.column_stack([np.full(len(places), middle[0] + sign * REACH / 2.2), places[:, 1]])
    steps = controls - middle
    inner = middle + 34 * steps / np.hypot(*steps.T)[:, None]
    outward = (edges["source"] == name).to_numpy()[:, None]
    return marks.lines(edges, np.where(outward, inner, outer), controls, np.where(outward, outer, inner))


def _inset(scene: Scene, edges: pd.DataFrame, name: str, camera: Camera) -> str:
    regions, anatomical = placed(scene)
    near = regions[regions.index.isin([name, *edges["other"]])]
    near = near.assign(load=np.where(near.index == name, 1, 0.1))
    sides = (
        marks.text(camera.x + shift, camera.y - 180, side, anchor="middle", fill=MUTED)
        for side, shift in (("L", -130), ("R", 130))
    )
    return "".join([outline(camera) if anatomical else "", view(near, edges, camera), *sides])
