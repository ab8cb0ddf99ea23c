"""The network as an ONNX file, and back again to train it further."""

import io
import re
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn
from torch.nn import functional

from scorewright.core.storage.files import write_atomically
from scorewright.omr.scan.network.classes import CLASSES, NOTHING
from training.detector.network import Detector

# A peak any weaker is not worth describing.
LEAST_PEAK = 0.1
# In logits.
NEW_CLASS_HANDICAP = 1.0
_LIKES = (
    ("head-.*-white", "head-half"),
    ("head-circle-x", "head-x"),
    ("head-", "head-black"),
    ("finger-|figure-|string-", "finger-1"),
    ("bar-repeat-", "bar-repeat"),
)
_PREFIX, _HALVED = "network.", ".half"


class _Shipped(nn.Module):
    def __init__(self, network: Detector) -> None:
        super().__init__()
        self.network = network

    def forward(self, ink: Tensor) -> tuple[Tensor, ...]:
        peaks, masks, features = self.network(ink)
        peaks = peaks.sigmoid()
        is_peak = (peaks >= functional.max_pool2d(peaks, 3, 1, 1)) & (peaks > LEAST_PEAK)
        cells = is_peak.nonzero()
        return peaks, masks.sigmoid(), cells, self.network.describe(features, cells[:, 0], cells[:, 2], cells[:, 3])


def export(network: Detector, path: Path) -> None:
    """Weights keep their names and their batch norms, and are stored at half precision."""
    data, sides = io.BytesIO(), {2: "height", 3: "width"}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _Shipped(network).eval(),
            (torch.rand(1, 1, 64, 64),),
            data,
            input_names=["ink"],
            output_names=["peaks", "masks", "cells", "answers"],
            dynamic_axes={
                "ink": sides,
                "peaks": {2: "rows", 3: "columns"},
                "masks": {2: "mask_rows", 3: "mask_columns"},
            }
            | {"cells": {0: "count"}, "answers": {0: "count"}},
            do_constant_folding=False,
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(data.getvalue())
    for weight in model.graph.initializer:
        name = weight.name
        weight.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weight).astype(np.float16), name + _HALVED))
        model.graph.node.insert(0, helper.make_node("Cast", [name + _HALVED], [name], to=onnx.TensorProto.FLOAT))
    for node in model.graph.node:
        node.doc_string = ""
    write_atomically(path, model.SerializeToString())


def load_exported(*paths: Path) -> Detector:
    """The mean of these models, each of which may lack the last of `CLASSES`."""
    network = Detector()
    models = [{each.name: numpy_helper.to_array(each) for each in onnx.load(path).graph.initializer} for path in paths]
    for name, value in network.state_dict().items():
        if value.is_floating_point():
            weights = [torch.from_numpy(stored[_PREFIX + name + _HALVED].astype(np.float32)) for stored in models]
            if name.startswith("answers."):
                weights = [_widened(each, len(value)) for each in weights]
            value.copy_(torch.stack(weights).mean(0))
    return network


def _widened(answers: Tensor, rows: int) -> Tensor:
    """Each new class starts as a less likely copy of the known one that it most resembles."""
    known = len(CLASSES) - (rows - len(answers))
    likes = (next((like for start, like in _LIKES if re.match(start, name)), NOTHING) for name in CLASSES[known:])
    added = answers[[CLASSES.index(like) for like in likes]]
    return torch.cat([answers[:known], added - NEW_CLASS_HANDICAP if added.ndim == 1 else added, answers[known:]])
