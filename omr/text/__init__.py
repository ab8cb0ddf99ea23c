"""Text recognition on a scanned page. `words.py` runs the steps, and `merge.py` adds the result to the symbols.

Only the recognition of a strip of text is a network's work. Lines are found from connected components, because the
reader also needs each hyphen, baseline and type style, which a general OCR engine does not give.
"""
