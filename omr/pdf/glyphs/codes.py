"""What a glyph's code or name claims that it is, in each family of music fonts.

A label is a glyph name of `symbols`, two joined by "+", `TEXT` and its letters, or `DRAWN`.
"""

import re
from collections.abc import Callable

from scorewright.omr.model.symbols import DYNAMIC, UNKNOWN
from scorewright.omr.pdf.content.fonts import Code

TEXT = "text:"
# Lines and dots that a font holds as a glyph, to be read as if they were paths.
DRAWN = "drawn"


def _table(rows: str) -> dict[int, str]:
    """Parse a table of codes. Each row is a code in hex and the labels that run on from it; "-" skips one."""
    return {
        int(start, 16) + offset: label
        for start, *labels in map(str.split, rows.strip().splitlines())
        for offset, label in enumerate(labels)
        if label != "-"
    }


def _dynamics(letters: str) -> str:
    return " ".join(DYNAMIC + dynamic for dynamic in letters.split())


def _texts(words: str) -> str:
    return " ".join(TEXT + word for word in words.split())


_DIGITS = " ".join(f"digit-{digit}" for digit in range(10))
SMUFL = _table(f"""
E000 brace brace bracket bracket bracket bracket bracket decoration decoration decoration
E010 {"drawn " * 21}
E030 {"drawn " * 10}
E040 drawn drawn drawn dot+dot dot text:D.S. text:D.C. segno coda coda segno segno bracket bracket
E050 clef-g - clef-g8vb clef-g8va clef-g15ma clef-g8vb clef-g8vb clef-g8vb
E05C clef-c
E060 clef-c - clef-f - clef-f8vb clef-f8va - - - clef-percussion clef-percussion - - clef-tab clef-tab
E07A clef-g clef-c clef-f text:8 text:15
E080 {_DIGITS} time-common time-cut text:+ text:+
E092 paren-left paren-right paren-left paren-right
E0A0 head-breve head-breve head-whole head-half head-black - - head-x head-x head-x
E0B0 head-circle-x head-circle-x head-circle-x head-circle-x - head-x head-x head-x head-square-white head-square-black
E0BB {"head-triangle-white " * 3} head-triangle-black {"head-triangle-white head-triangle-black " * 2}
E0C4 {"head-triangle-white " * 3} head-triangle-black
E0D8 head-diamond-white head-diamond-white head-diamond-white head-diamond-black head-diamond-black
E0DD head-diamond-white head-diamond-white - head-diamond-white head-diamond-white head-diamond-black
E0F5 paren-left paren-right paren-left+paren-right
E100 head-slash head-slash head-slash head-slash
E1B0 head-half head-black head-square-white head-square-black {"head-triangle-white head-triangle-black " * 2}
E1B8 head-diamond-white head-diamond-black head-triangle-white head-triangle-black
E1D2 metronome-1 metronome-2 metronome-2 metronome-4 metronome-4 metronome-8 metronome-8 metronome-16 metronome-16
E1E7 dot
E210 drawn
E220 trem-1 trem-2 trem-3 trem-4 - trem-1 trem-2 trem-3 trem-4
E240 {" ".join(f"flag-{count} flag-{count}" for count in range(1, 6))}
E250 flag-1 flag-1
E260 flat natural sharp double-sharp double-flat
E269 double-sharp paren-left paren-right paren-left paren-right
E280 quarter-flat - quarter-sharp
E4A0 accent accent dot dot tenuto tenuto {"staccatissimo " * 6} marcato marcato marcato+dot marcato+dot
E4B0 accent+dot accent+dot portato portato accent+tenuto accent+tenuto
E4BC marcato+tenuto marcato+tenuto
E4C0 {"fermata " * 14} breath breath breath caesura caesura caesura caesura
E4E1 rest-long rest-breve rest-1 rest-2 rest-4 rest-8 rest-16 rest-32 rest-64 rest-128
E4EE drawn drawn drawn drawn rest-4 rest-breve rest-1 rest-2
E500 bar-repeat bar-repeat-2 bar-repeat-4
E510 {_texts("8 8va 8va 8ba 15 15ma 15ma 22 22ma 22ma ( ) 8vb 15mb 22mb bassa")}
E520 {_dynamics("p m f r s z n pppppp ppppp pppp ppp pp mp mf pf ff fff ffff fffff ffffff")}
E534 {_dynamics("fp fz sf sfp sfpp sfz sfzp sffz rf rfz")}
E540 unknown
E550 {_texts("‿ ‿ ‿")}
E560 metronome-8 metronome-8 metronome-8 metronome-8 grace-slash grace-slash trill turn inverted-turn inverted-turn
E56C prall mordent prall
E5BD mordent
E5E5 stopped - harmonic
E610 down-bow down-bow up-bow up-bow harmonic
E624 thumb thumb
E630 snap snap - stopped
E63C arpeggio
E650 ped ped - - - ped-end
E858 dot head-x harmonic
E870 {_texts("° ø + Δ - ( ) [ ] ( ) / /")}
E880 {_texts("0 1 2 3 4 5 6 7 8 9 :")}
EA50 {_texts("0 1 2 2 3 4 4 5 5 5 5 6 6 7 7 7 8 9 9 ♭♭ ♭ ♮ ♯ ♯♯ [ ] ( ) +")}
EAA0 {"wiggle " * 13} arpeggio arpeggio wiggle wiggle wiggle wiggle wiggle wiggle
ECA2 metronome-1 metronome-2 metronome-2 metronome-4 metronome-4 metronome-8 metronome-8 metronome-16 metronome-16
ECB7 dot
ED10 digit-0 digit-1 digit-2 digit-3 digit-4 digit-5
ED24 digit-6 digit-7 digit-8 digit-9
ED40 unknown unknown
ED60 flat natural sharp double-sharp double-flat
""")
UNICODE = _table(f"""
2669 metronome-4 metronome-8 - - flat natural sharp
1D10B segno coda
1D110 fermata fermata breath caesura brace bracket
1D11E clef-g clef-g8va clef-g8vb clef-c clef-f clef-f8va clef-f8vb clef-percussion clef-percussion
1D12A double-sharp double-flat
1D134 time-common time-cut
1D13A rest-breve rest-1 rest-2 rest-4 rest-8 rest-16 rest-32 rest-64 rest-128 head-x
1D157 head-half head-black - - - head-breve metronome-1 metronome-2 metronome-4 metronome-8 metronome-16
1D16D dot flag-1 flag-2 flag-3 flag-4 flag-5
1D18C {_dynamics("r s z p m f")}
1D196 trill turn inverted-turn
1D1AE ped ped-end
""")
# Adobe's Sonata set the layout that Finale's and Sibelius's fonts follow. The codes are Mac Roman.
_SONATA = _table(f"""
21 trem-1 caesura sharp - segno clef-g staccatissimo paren-left paren-right ped-end stopped breath tenuto dot
2F clef-percussion {_DIGITS}
3E accent clef-f trem-2 - clef-c time-cut
45 metronome-8 dyn-mf - metronome-2 - flag-1 flag-1 - mordent - head-diamond-white dyn-mp metronome-4 flag-2 dyn-sf
54 turn fermata clef-g8vb head-breve metronome-16 - dyn-fz
5E marcato
62 flat time-common - metronome-8 dyn-f arpeggio metronome-2 - flag-1 dot - prall natural harmonic dyn-p
71 metronome-4 flag-2 dyn-s clef-f8vb fermata marcato head-whole metronome-16 - dyn-z
7E wiggle
A0 clef-g8va ped - - - - - dyn-sfz rest-32
AE staccatissimo
B2 up-bow down-bow - - - rest-1 dyn-ppp dyn-pp double-flat - - dyn-m trem-3 - head-x
C3 text:8va dyn-ff rest-16
CE rest-4 head-black
D4 bar-repeat - clef-percussion text:8vb - trill - - double-sharp - coda
E2 head-diamond-black rest-breve rest-8 rest-128
EA dyn-fp - dyn-fff - rest-2 flag-1
F4 rest-64
FA head-half flag-1
""")
_LILYPOND = [
    (re.compile(pattern), label)
    for pattern, label in map(
        str.split,
        rf"""
noteheads\.[sud]?2(sol)?$ head-black
ties\.lyric {TEXT}‿
noteheads\.[sud]?1(sol)?$ head-half
noteheads\.[sud]?0(sol)?$ head-whole
noteheads\.[sud]?[M-][12](double)?$ head-breve
noteheads\..2xcircle head-circle-x
noteheads\..\dcross head-x
noteheads\..\dslash head-slash
noteheads\..2(diamond|harmonic|mi(Mirror|Thin)?)$ head-diamond-black
noteheads\..[01](diamond|harmonic|mi(Mirror|Thin)?)$ head-diamond-white
noteheads\..2(triangle|do|fa)(Thin)?$ head-triangle-black
noteheads\..[01](triangle|do|fa)(Thin)?$ head-triangle-white
noteheads\..2la(Thin)?$ head-square-black
noteheads\..[01]la(Thin)?$ head-square-white
rests\.[M-][23]$ rest-long
rests\.[M-]1o?$ rest-breve
rests\.2(classical|z)?$ rest-4
rests\.0o?$ rest-1
rests\.1o?$ rest-2
{chr(10).join(f"rests.{power}$ rest-{2**power}" for power in range(3, 8))}
{chr(10).join(f"flags.[ud]{count + 2}$ flag-{count}" for count in range(1, 6))}
flags\.[ud]grace grace-slash
accidentals\.(sharp(\.figbass)?|2)$ sharp
accidentals\.(flat(\.figbass)?|M2)$ flat
accidentals\.(natural(\.figbass)?|0)$ natural
accidentals\.(doublesharp(\.figbass)?|4)$ double-sharp
accidentals\.(flatflat(\.figbass)?|M4)$ double-flat
accidentals\.(sharp\.slashslash\.stem|1)$ quarter-sharp
accidentals\.(mirroredflat|M1)$ quarter-flat
accidentals\.leftparen paren-left
accidentals\.rightparen paren-right
(dots\.dot|scripts\.staccato)$ dot
clefs\.G(_change)?$ clef-g
clefs\.(GG|tenorG)(_change)?$ clef-g8vb
clefs\.F(_change)?$ clef-f
clefs\.(var)?C(_change)?$ clef-c
clefs\.(var)?percussion clef-percussion
clefs\.tab clef-tab
timesig\.C44 time-common
timesig\.C22 time-cut
scripts\.\w*fermata fermata
scripts\.sforzato accent
scripts\..staccatissimo staccatissimo
scripts\.tenuto tenuto
scripts\..portato portato
scripts\..marcato marcato
scripts\.(open|flageolet)$ harmonic
scripts\.stopped stopped
scripts\.thumb thumb
scripts\.snappizzicato snap
scripts\..?upbow up-bow
scripts\..?downbow down-bow
scripts\.(reverse|slash)turn inverted-turn
scripts\.turn turn
scripts\.trill$ trill
scripts\.(trill_element|trilelement) wiggle
scripts\.arpeggio$ arpeggio
scripts\.\w*mordent mordent
scripts\.\w*prall prall
scripts\.(var)?segno segno
scripts\.(var)?coda coda
scripts\.(r(var|alt)?comma|tickmark) breath
scripts\.caesura caesura
pedal\.Ped ped
pedal\.\* ped-end
pedal\.\. decoration
brackettips\. bracket
brace\d+ brace
(noteheads|rests|flags|accidentals|clefs|scripts|timesig|accordion|custodes)\. {UNKNOWN}
""".strip().splitlines(),
    )
]
_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def smufl(code: Code) -> tuple[str, ...]:
    named = re.fullmatch(r"u(?:ni)?([0-9A-F]{4,5})(\..*)?", code.name)
    points = [ord(code.text[0]), *([int(named[1], 16)] if named else [])]
    return tuple(label for point in points if (label := SMUFL.get(point) or UNICODE.get(point)))


def sonata(code: Code) -> tuple[str, ...]:
    """The labels of a Sonata byte, which arrives as Mac Roman, as Windows-1252, or moved to U+F000."""
    character = code.text[0]
    if "\uf020" <= character <= "\uf0ff":
        places = bytes([ord(character) - 0xF000])
    else:
        places = b"".join(character.encode(encoding, "ignore") for encoding in ("mac_roman", "cp1252"))
    return tuple(_SONATA[place] for place in places if place in _SONATA)


def lilypond(code: Code) -> tuple[str, ...]:
    if "." in code.name or code.name.startswith("brace"):
        for pattern, label in _LILYPOND:
            if pattern.match(code.name):
                return (label,)
    number = code.name.removesuffix(".alt").rpartition(".")[2]
    letter = str(_NUMBERS.index(number)) if number in _NUMBERS else code.name if len(code.name) == 1 else code.text
    if letter in set("0123456789"):
        return (f"digit-{letter}",)
    return (DYNAMIC + letter,) if letter in set("fmnprsz") else ()


FAMILIES: tuple[Callable[[Code], tuple[str, ...]], ...] = (smufl, lilypond, sonata)
