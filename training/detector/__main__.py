"""Train the scan detector and write it as ONNX.

    python -m training.detector SCORES WORK --minutes 120

Needs the train extra, mscore3, LilyPond's and Ghostscript's fonts, and `npm install` in tests/support. WORK keeps the
engraved pages and a checkpoint. The seed fixes the pages and the tiles; the number of steps follows the clock.
"""

import argparse
import gc
from importlib.resources import files
from pathlib import Path

import cv2
import torch

from scorewright.omr.scan.network.detections import MODEL
from training.detector.engrave import engrave_scores
from training.detector.export import export, load_exported
from training.detector.glyph_shapes import load_glyph_shapes
from training.detector.network import Detector
from training.detector.samples import Samples
from training.detector.scene import load_scenes, write_scenes
from training.detector.train import train

SHIPPED = Path(str(files("scorewright.omr.scan.network") / MODEL))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scores", type=Path, help="a folder of MusicXML or MXL files; exported PDFs in it are used too")
    parser.add_argument("work", type=Path, help="a folder for what is made on the way")
    parser.add_argument("--pages", type=Path, help="a folder with more exported PDFs, by other engravers")
    parser.add_argument("--minutes", type=float, default=120)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--resume", type=Path, help="go on from this ONNX model or checkpoint, under a new seed")
    parser.add_argument("--pace", type=float, default=1.0, help="the share of the full learning rate to start at")
    parser.add_argument("--output", type=Path, default=SHIPPED)
    options = parser.parse_args()

    scores = sorted(path for path in options.scores.rglob("*") if path.suffix in (".mxl", ".musicxml"))
    engrave_scores(scores, options.work / "pdf", options.seed)
    folders = filter(None, (options.work / "pdf", options.scores, options.pages))
    write_scenes((pdf for folder in folders for pdf in sorted(folder.rglob("*.pdf"))), options.work / "scenes")
    if not (scenes := load_scenes(options.work / "scenes")):
        parser.error(f"{options.scores} yields no page of music")

    cv2.setNumThreads(1)
    torch.manual_seed(options.seed)
    network = load_exported(options.resume) if options.resume and options.resume.suffix == ".onnx" else Detector()
    if options.resume and options.resume.suffix != ".onnx":
        network.load_state_dict(torch.load(options.resume))
    samples = Samples(scenes, load_glyph_shapes(), options.seed)
    gc.freeze()
    train(network, samples, 60 * options.minutes, options.pace, options.work / "checkpoint.pt")
    export(network, options.output)


if __name__ == "__main__":
    main()
