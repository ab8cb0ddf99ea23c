% chords_lilypond.pdf is this file, engraved by LilyPond 2.24.
\version "2.24.0"
\include "predefined-guitar-fretboards.ly"
\header { title = "Chords" tagline = ##f }
shapes = \chordmode { c2 f ees1 }
<<
  \new ChordNames \chordmode {
    bes1:maj7 | ees2:m7.5- aes:7.9- | fis4:dim7 c:aug g2:7sus4/d | c2:6.9 a:m7+ \break
    d1:13 | r2 bes:9/aes | \shapes
  }
  \new FretBoards { s1*6 \shapes }
  \new Staff \relative { c''1 | c | c4 d e f | R1 | c1 | c | c2 c | c1 }
>>
