% The source of players_lilypond.pdf: three scores, a page each.
\version "2.22.0"
\paper { tagline = ##f indent = 25 short-indent = 20 }
\layout { \context { \Staff \RemoveAllEmptyStaves } }
high = { c''4 d'' e'' d'' }
middle = { e'4 f' g' f' }
low = { c'4 a c' a }
lowest = { c4 d c g, }
words = \lyricmode { Sing to the day, sing to the night. }

\bookpart { \score { <<
  \new ChoirStaff <<
    \new Staff { \high \break R1 \break R1 \break \high \break R1 } \addlyrics \words
    \new Staff { R1 \middle R1 \middle R1 } \addlyrics \words
    \new Staff { \clef "G_8" R1*3 \low \low } \addlyrics \words
    \new Staff { \clef bass R1*2 \lowest \lowest R1 } \addlyrics \words
  >>
  \new PianoStaff <<
    \new Staff { \high \high \middle \high \high }
    \new Staff { \clef bass \repeat unfold 5 \lowest }
  >>
>> \layout { #(layout-set-staff-size 15) } } }

\bookpart { \score { <<
  \new StaffGroup <<
    \new Staff \with { instrumentName = "Flauto" shortInstrumentName = "Fl." }
      { \key d \major \high \break R1 \break \high }
    \new Staff \with { shortInstrumentName = "Cl." } { \key f \major R1 \high \high }
  >>
  \new Staff \with { instrumentName = \markup \column { Corni "in Re" } shortInstrumentName = "Cor." }
    { \middle R1 \middle }
  \new StaffGroup <<
    \new GrandStaff \with { instrumentName = "Violino" shortInstrumentName = "Vl." } <<
      \new Staff \with { instrumentName = "I" shortInstrumentName = "I" } { \key d \major \high R1 \high }
      \new Staff \with { instrumentName = "II" shortInstrumentName = "II" } { \key d \major \middle \middle R1 }
    >>
    \new Staff \with { instrumentName = "Viola" shortInstrumentName = "Va." }
      { \clef alto \key d \major \low \low \low }
    \new Staff \with { instrumentName = "Basso" shortInstrumentName = "B." }
      { \clef bass \key d \major \lowest \lowest \lowest }
  >>
>> } }

\bookpart { \score { <<
  \chords { c1 f g c f }
  \new Staff \with { instrumentName = "Intro" } {
    \clef bass \lowest \omit Staff.Clef \break
    \set Staff.shortInstrumentName = "Verse 1" \lowest \break
    \set Staff.shortInstrumentName = "Last time" \lowest \break
    \set Staff.shortInstrumentName = "" \lowest \break \lowest
  }
>> } }
