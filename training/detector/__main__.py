"""Train the scan detector and write it as ONNX.

    python -m training.detector SCORES WORK --steps 30000

Needs the train extra, mscore3, LilyPond's fonts, FreeFont, DejaVu, and `npm install` in tests/support.
WORK keeps the engraved pages and a checkpoint. The seed fixes the pages, the tiles and the first weights.
"""

import argparse
import gc
from importlib.resources import files
from pathlib import Path

import cv2
import torch

from scorewright.omr.scan.network.detections import MODEL
from training.detector.engrave import engrave_scores
from training.detector.everyday_shapes import load_everyday_shapes
from training.detector.export import export, load_exported
from training.detector.glyph_shapes import load_glyph_shapes
from training.detector.network import Detector
from training.detector.print_labels import load_labelled_pages, write_labelled_pages
from training.detector.print_samples import PrintSamples
from training.detector.quantise import quantise
from training.detector.samples import Sample, Samples
from training.detector.scene import load_scenes, write_scenes
from training.detector.train import train
from training.detector.validation import validate

SHIPPED = Path(str(files("scorewright.omr.scan.network") / MODEL))
WEIGHTS = Path(__file__).with_name("weights.onnx")
# With scans, some of a step's tiles are cut from them.
TILES_A_STEP, SCANNED_TILES = 8, 3
# One page in so many is kept for validation, whose tiles are the same under every seed.
HELD_OUT, VALIDATION_TILES, VALIDATION_SEED = 16, 192, 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scores", type=Path, help="a folder of MusicXML or MXL files; exported PDFs in it are used too")
    parser.add_argument("work", type=Path, help="a folder for what is made on the way")
    parser.add_argument("--pages", type=Path, help="a folder with more exported PDFs, by other engravers")
    parser.add_argument("--scans", type=Path, help="a folder of PNG scans, which the installed detector labels")
    parser.add_argument("--steps", type=int, default=30_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--resume", type=Path, nargs="+", help="go on from these weights, or from their mean")
    parser.add_argument("--pace", type=float, default=1.0, help="the share of the full learning rate to start at")
    parser.add_argument("--weights", type=Path, default=WEIGHTS, help="where to write what --resume takes")
    parser.add_argument("--output", type=Path, default=SHIPPED, help="where to write the model that reads pages")
    options = parser.parse_args()

    scores = sorted(path for path in options.scores.rglob("*") if path.suffix in (".mxl", ".musicxml"))
    engrave_scores(scores, options.work / "pdf", options.seed)
    folders = filter(None, (options.work / "pdf", options.scores, options.pages))
    write_scenes((pdf for folder in folders for pdf in sorted(folder.rglob("*.pdf"))), options.work / "scenes")
    if len(scenes := load_scenes(options.work / "scenes")) < 2:
        parser.error(f"{options.scores} yields fewer than two pages of music")

    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    torch.manual_seed(options.seed)
    shapes = load_glyph_shapes() | load_everyday_shapes()
    painted = Samples([scene for n, scene in enumerate(scenes) if n % HELD_OUT], shapes, options.seed)
    held_out = Samples(scenes[::HELD_OUT], shapes, VALIDATION_SEED)
    validation = [held_out.draw() for _ in range(VALIDATION_TILES)]
    scanned = None
    if options.scans:
        write_labelled_pages(sorted(options.scans.rglob("*.png")), options.work / "scans")
        if not (pages := load_labelled_pages(options.work / "scans")):
            parser.error(f"{options.scans} yields no page of music")
        scanned = PrintSamples(pages, options.seed)

    def draw_batch() -> list[Sample]:
        tiles = [scanned.draw() for _ in range(SCANNED_TILES)] if scanned else []
        return tiles + [painted.draw() for _ in range(TILES_A_STEP - len(tiles))]

    def report(network: Detector, losses: str) -> None:
        export(network, options.work / "checkpoint.onnx")
        figures = (f"{kind} {score:.4f}" for kind, score in validate(network, validation).items())
        print(f"{losses}; validation F1:", *figures, flush=True)

    network = load_exported(*options.resume) if options.resume else Detector()
    # The first layers see only edges and blobs, and would take a third of the time to learn them again.
    network.to_fine.requires_grad_(not options.resume)
    report(network.eval(), "step 0")
    gc.freeze()
    export(train(network, draw_batch, options.steps, options.pace, report), options.weights)
    quantise(options.weights, validation, options.output)


if __name__ == "__main__":
    main()
