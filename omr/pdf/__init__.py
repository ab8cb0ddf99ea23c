"""Reads the symbols of a PDF page that a notation program exported.

A glyph is named by its code point in a SMuFL font, its name in Emmentaler, or its byte in a font with Sonata's layout.
Scrambled codes, Type 3 fonts and outlines are named by shape; text is then read only in Latin letters and kana.
abcm2ps's down-bow, arpeggio and coda sign are not read, and its roll is taken for a trill's line.
"""
