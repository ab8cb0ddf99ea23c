%% Reports what is typeset, one line for each note head, barline and mark. Times are in whole notes.
\version "2.24.0"

#(define report-port (open-output-file "typeset.tsv"))
#(define staves-seen 0)

#(define (report . fields)
   (display (string-join (map (lambda (field) (format #f "~a" field)) fields) "\t") report-port)
   (newline report-port)
   (force-output report-port))

#(define (now context) (ly:moment-main (ly:context-current-moment context)))

#(define (Note_reporter context)
   (set! staves-seen (1+ staves-seen))
   (let ((staff staves-seen))
     (make-engraver
      (acknowledgers
       ((note-head-interface engraver grob source)
        (let* ((event (event-cause grob))
               (pitch (ly:event-property event 'pitch #f))
               (grace? (not (zero? (ly:moment-grace (ly:context-current-moment context))))))
          (if pitch
              (report "note" staff (now context)
                      (if grace? 0 (ly:moment-main (ly:event-property event 'length)))
                      (ly:pitch-notename pitch) (* 2 (ly:pitch-alteration pitch)) (ly:pitch-octave pitch)))))
       ((bar-line-interface engraver grob source)
        (report "barline" (now context)))))))

#(define (Mark_reporter context)
   (make-engraver
    (acknowledgers
     ((grob-interface engraver grob source)
      (if (memq (grob::name grob) '(Tie Slur PhrasingSlur Hairpin DynamicText Script MultiMeasureRestScript
                                   BreathingSign TrillSpanner LyricText ChordName))
          (report "mark" (grob::name grob)))))))

\layout {
  \context { \Score \consists #Mark_reporter }
  \context { \Staff \consists #Note_reporter }
  \context { \TabStaff \consists #Note_reporter }
  \context { \DrumStaff \consists #Note_reporter }
  \context { \RhythmicStaff \consists #Note_reporter }
}
