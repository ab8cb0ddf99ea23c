% The source of lilypond.pdf: lilypond -dno-point-and-click lilypond.ly
\version "2.24.0"
\header { title = "Small-Town Song" tagline = ##f }
{
  \key bes \major \numericTimeSignature \autoBeamOff
  c''4.(\p b'8) fis'4-. g'-> | a'8[ g' f' g'] as'2~ | as'4 r r8 c' r16 d' r8 | R1 | es''2\< d''\! | g'1\fermata \bar "|."
}
\addlyrics { \set ignoreMelismata = ##t Of the schö -- nen }
