// Finding places in a score with only what MuseScore 3.2 has: no rewindToTick, and no tick on a bar.

var VOICES = 4;
var SCORE_START = 0;

function startOf(measure) {
    return measure.firstSegment.tick;
}

function endOf(measure) {
    return startOf(measure) + measure.timesigActual.ticks;
}

// Counting from 1. Null past the end.
function barNumbered(score, number) {
    var measure = score.firstMeasure;
    for (var i = 1; measure && i < number; i++)
        measure = measure.nextMeasure;
    return measure || null;
}

function numberOfBarAt(score, tick) {
    var number = 1;
    for (var measure = score.firstMeasure.nextMeasure; measure && startOf(measure) <= tick; measure = measure.nextMeasure)
        number++;
    return number;
}

// A cursor on the note or rest that starts at this tick, or null if there is none.
function cursorAt(score, staff, voice, tick) {
    if (staff >= score.nstaves)
        return null;
    var cursor = score.newCursor();
    cursor.track = staff * VOICES;
    cursor.rewind(SCORE_START);
    // The last step is always next(): in MuseScore 3.2, nextMeasure() does not move the place where notes are entered.
    while (cursor.segment && cursor.measure.nextMeasure && endOf(cursor.measure.nextMeasure) <= tick)
        cursor.nextMeasure();
    cursor.track = staff * VOICES + voice;
    while (cursor.segment && cursor.tick < tick)
        cursor.next();
    return cursor.segment && cursor.tick === tick && cursor.element ? cursor : null;
}

// The tick of anything that hangs on a segment, or null.
function tickOf(element, types) {
    while (element && element.type !== types.SEGMENT)
        element = element.parent;
    return element ? element.tick : null;
}
