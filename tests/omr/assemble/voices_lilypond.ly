% lilypond -dno-point-and-click voices_lilypond.ly
\version "2.24.0"
\header { tagline = ##f }
\paper { #(set-paper-size "a5landscape") indent = 0 }
tune = {
  \key d \major \partial 4 \tuplet 3/2 { a8 b cis' }
  << { d''1 } \\ { s4 fis'4 a'2 } >>
  << { bes''2 a''2 } \\ { g'2 s4 g4 } >>
  \tuplet 3/2 { d'4 e' fis' } <\tweak font-size #-3 a' d''>2
  \omit TupletNumber \tuplet 3/2 { a'8 b' a' } g'4 fis'2
}
\score { \new Staff \with { \consists Ambitus_engraver } \tune }
\pageBreak
% The weights of a handwritten style.
\score {
  \new Staff \with {
    \override StaffSymbol.ledger-line-thickness = #'(0 . 0.34)
    \override Stem.thickness = #2.2
    \override BarLine.hair-thickness = #3.4
    \override TupletBracket.thickness = #2.9
  } \tune
}
