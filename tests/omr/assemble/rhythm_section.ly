\version "2.24.0"
\header { tagline = ##f }
<<
  \new DrumStaff \with { instrumentName = "Drums" } <<
    \new DrumVoice \drummode { \voiceOne cymc4 hh8 hh hho4 hhc | cymr4 cb tomh toml }
    \new DrumVoice \drummode { \voiceTwo bd4 sn bd \parenthesize sn | bd4 ss hhp2 }
  >>
  \new DrumStaff \with { instrumentName = "Bongos" drumStyleTable = #bongos-style \override StaffSymbol.line-count = 2 }
    \drummode { boh4 bol boh8 boh bol4 | boh2 bol }
  \new RhythmicStaff \with { instrumentName = "Claves" } { c4. c8 r4 c | c1 }
  \new Staff \with { instrumentName = "Piano" } { \improvisationOn b'4. b'8 b'2 | b'1 }
  \new TabStaff \with { instrumentName = "Guitar" } { \tabFullNotation e,4 a,8 d <g b>2 | << { e'2 g' } \\ { a,4 a, d d } >> }
>>
