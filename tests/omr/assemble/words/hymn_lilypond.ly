\version "2.24.0"
#(set-default-paper-size "a5")
#(set-global-staff-size 17)
\header { title="Harbour Hymn" subtitle="for four voices" poet="Words: A. Nonymous" composer="Music: Traditional" arranger="arr. for this test" opus="Op. 3" copyright="© 2001 Nobody" instrument="Choir" }
\paper { evenHeaderMarkup=\markup\fill-line{\fromproperty #'page:page-number-string "Songs of the Shore" ""} }
vs = \relative c'' { \time 4/4 g8 g a a b b c c d4( c) b8 b a a g4 a b c \break d2~ d8 c b a g2\footnote #'(0.5 . 2) "Or an octave higher, if you can." g2 \pageBreak b4 b c c d1 \bar "|." }
va = \relative c' { d4 f g e f2 g4 f e f g e f2 f4 f e2 e g2 e4 e f1 }
vt = \relative c' { b2 b a b c c a b c c d4 d c c b1 }
vb = \relative c { g'2 g f g c, c d g c, c g'4 g a a g1 }
\score { \new ChoirStaff << \new Staff = "w" << \new Voice="s" {\voiceOne \vs} \new Voice="a" {\voiceTwo \va} >>
\new Lyrics \with {alignAboveContext="w"} \lyricsto "s" { \set stanza = "1." Ev -- ery -- thing is wash -- ing home -- ward, won -- der -- ful the shin -- ing straights of glo -- ry, and the sil -- ver sea~a -- round us all. __ }
\new Lyrics \with {alignAboveContext="w"} \lyricsto "s" { \set stanza = "2." Through the dark -- ness, through the thun -- der, strength -- en those who watch and wait for morn -- ing, till the break -- ing of the day comes. }
\new Lyrics \lyricsto "a" { Low the al -- tos an -- swer soft -- ly to the tune a -- bove them, sing -- ing on and on. }
\new Staff = "m" << \clef bass \new Voice="t" {\voiceOne \vt} \new Voice="b" {\voiceTwo \vb} >>
\new Lyrics \with {alignAboveContext="m"} \lyricsto "t" { Men sing slow -- ly far be -- low the wa -- ter, row -- ing home to shore. }
>> \layout{ \context{\Score \override SpacingSpanner.spacing-increment=0.6} } }
\markup\fill-line{ \column{ \line{\bold "3." \column{"When the tide has turned again" "and the gulls have gone to sleep,"}} \vspace #0.5 \line{\bold "4." \column{"we shall know the harbour lights" "and the promises they keep."}} } \column{\line{\bold "5." \column{"Row, my friends, the night is near;" "row, and sing, and have no fear."}}} }
