"""Turns detections into noteheads, stems, beams and flags."""
