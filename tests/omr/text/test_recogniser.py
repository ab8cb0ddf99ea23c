import cv2
import numpy as np
from rapidocr import RapidOCR

from scorewright.omr.text.recogniser import STRIP_HEIGHT, recognise


def test_a_strip_is_read_as_rapidocr_itself_reads_it():
    """Fails when a release of rapidocr moves its model, or changes the model's input or alphabet."""
    strip = np.full((STRIP_HEIGHT, 320), 255, np.uint8)
    cv2.putText(strip, "Allegro molto 120", (8, 36), cv2.FONT_HERSHEY_SIMPLEX, 1, 0, 2, cv2.LINE_AA)

    theirs = RapidOCR(params={"Global.log_level": "error"})(strip, use_det=False, use_cls=False)

    assert "".join(character.text for character in recognise(strip)) == theirs.txts[0] == "Allegro molto 120"
