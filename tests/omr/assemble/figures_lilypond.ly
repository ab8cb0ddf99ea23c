% Figures and fingerings for test_figures.py. Print with: lilypond figures_lilypond.ly
\version "2.24.0"
\header { tagline = ##f }
\paper { ragged-last = ##f }
<<
  \new Staff {
    c''4-1 d''-2 e''_3 f''\finger "4-5" |
    <c''-1 e''-3 g''-5>2 \set fingeringOrientations = #'(left) <d'-2 a'-4> |
    g'4\3 a'\2 b'\rightHandFinger #2 c''\rightHandFinger #3 |
    \tuplet 3/2 { c''8 d'' e'' } d''4\rightHandFinger #4 c''2-0 |
  }
  \new Staff { \clef bass c4 d e f | g2 a,4 b, | c4 d e f | g1 | }
  \new FiguredBass \figuremode {
    <6+>4 <_+> <6\\> <5/> | <6 4>4 <5 3!> <[6]> <7- _-> |
    \bassFigureExtendersOn <6 5>4 <6 5> <6 4> \bassFigureExtendersOff <10 4\+> | <4>2 <3> |
  }
>>
