// Edits through MuseScore's own API. Each handles the plain case and reads it back. Anything else is declined with
// the score as it was, and the caller then changes the file.

var WHOLE_TICKS = 1920;
// With no signature, notes are spelled from E flat up to G sharp.
var FLATTEST_TPC = 11;
var HIGHEST_TPC = 33;
// In the order of MuseScore's subtypes, which start at 1, with their velocities.
var DYNAMICS = [["pppppp", 1], ["ppppp", 5], ["pppp", 10], ["ppp", 16], ["pp", 33], ["p", 49], ["mp", 64], ["mf", 80],
                ["f", 96], ["ff", 112], ["fff", 126], ["ffff", 127], ["fffff", 127], ["ffffff", 127]];
var DYNAMIC_SYMBOLS = { p: "dynamicPiano", m: "dynamicMezzo", f: "dynamicForte" };
var BEAT_UNITS = { quarter: ["metNoteQuarterUp", 1], half: ["metNoteHalfUp", 2], eighth: ["metNote8thUp", 0.5] };
var BARLINE = { normal: 1, end: 32 };
var SYLLABIC = { single: 0, begin: 1, end: 2, middle: 3 };

function commands(host, positions) {
    function cursorFor(params, staff, voice) {
        var score = host.score();
        var tick = params.startTick;
        if (params.measure !== undefined) {
            var measure = positions.barNumbered(score, params.measure);
            demand(measure, "there is no such bar");
            tick = positions.startOf(measure);
        }
        var cursor = positions.cursorAt(score, staff, voice, tick);
        demand(cursor, "no note or rest starts there");
        return cursor;
    }

    // One undo step in MuseScore, rolled back unless `change` returns.
    function transaction(change) {
        var score = host.score();
        var done = false;
        score.startCmd();
        try {
            var result = change();
            done = true;
            return result;
        } finally {
            score.endCmd(!done);
        }
    }

    // MuseScore would drop the words and slurs of a note that is written over, which the file's route keeps.
    function demandRoom(cursor, start, end) {
        var barEnd = positions.endOf(cursor.measure);
        demand(end <= barEnd, "it crosses a barline");
        for (var reached = start; reached < end;) {
            demand(cursor.element.type === host.types.REST, "it covers a note");
            reached += cursor.element.duration.ticks;
            demand(Math.min(cursor.next() ? cursor.tick : barEnd, barEnd) === reached, "it touches a tuplet or a gap");
        }
    }

    function isPitchedStaff(staff) {
        var parts = host.score().parts;
        for (var i = 0; i < parts.length; i++)
            if (staff * positions.VOICES < parts[i].endTrack)
                return !parts[i].hasDrumStaff && !parts[i].hasTabStaff;
        return false;
    }

    function enter(params, pitches, tpcs) {
        var cursor = cursorFor(params, params.staff, params.voice);
        var ticks = WHOLE_TICKS * params.duration.numerator / params.duration.denominator;
        var start = cursor.tick;
        var fifths = cursor.keySignature;
        demand(isOneValue(ticks), "the duration is not one note value");
        demand(isPitchedStaff(params.staff), "the staff is for drums or tablature");
        demandRoom(cursor, start, start + ticks);
        return transaction(function () {
            // Anew, since in MuseScore 3.2 notes go where any cursor last moved.
            cursor = positions.cursorAt(host.score(), params.staff, params.voice, start);
            cursor.setDuration(params.duration.numerator, params.duration.denominator);
            if (pitches.length)
                cursor.addNote(pitches[0]);
            else
                cursor.addRest();
            var found = positions.cursorAt(host.score(), params.staff, params.voice, start);
            demand(found && found.element.type === (pitches.length ? host.types.CHORD : host.types.REST), UNLIKE);
            demand(found.element.duration.ticks === ticks, UNLIKE);
            if (pitches.length)
                fillChord(found.element, pitches, tpcs, fifths);
            // Left selected, the note would have MuseScore 3 rebuild its inspector, which is most of an edit's time.
            if (host.version[0] < 4)
                host.cmd("escape");
            return {
                result: { changed: true, staff: params.staff, voice: params.voice, startTick: start, durationTicks: ticks },
                cursorTick: params.advanceCursorAfterAction ? start + ticks : start
            };
        });
    }

    // tpc2 spells the written pitch and tpc1 the sounding one. The first note shows how they differ on this staff.
    function fillChord(chord, pitches, tpcs, fifths) {
        var first = chord.notes[0];
        var firstTpc = first.tpc2;
        var toSounding = first.tpc1 - firstTpc;
        var flattest = FLATTEST_TPC + fifths;
        var wanted = pitches.map(function (pitch, i) {
            var usual = flattest + modulo(firstTpc + 7 * (pitch - pitches[0]) - flattest, 12);
            var tpc = tpcs[i] === undefined ? usual : tpcs[i];
            demand(modulo(tpc - usual, 12) === 0, "a tpc does not spell its pitch");
            demand(tpc + toSounding >= -1 && tpc + toSounding <= HIGHEST_TPC, "the sounding pitch cannot be spelled");
            var note = i ? host.newElement(host.types.NOTE) : first;
            note.pitch = pitch;
            note.tpc1 = tpc + toSounding;
            note.tpc2 = tpc;
            if (i) {
                chord.add(note);
                // Adding respells the written pitch on a transposing staff.
                note.tpc2 = tpc;
            }
            return pitch + "/" + tpc;
        });
        var read = listOf(chord.notes).map(function (note) { return note.pitch + "/" + note.tpc2; });
        demand(read.sort().join() === wanted.sort().join(), UNLIKE);
    }

    function addNote(params) {
        demand(!params.addToChord, "it joins a chord");
        return enter(params, [params.pitch], [params.tpc]);
    }

    function addChord(params) {
        return enter(params, params.pitches, params.tpcs || []);
    }

    function addRest(params) {
        return enter(params, [], []);
    }
    addRest.works = function () {
        return host.version[0] > 3 || host.version[1] >= 5;
    };

    // MuseScore 3.2 does not show ties, so there a repeated pitch may be one.
    function mayBeTiedTo(chord, previous) {
        var before = previous && previous.type === host.types.CHORD ? listOf(previous.notes) : [];
        return listOf(chord.notes).some(function (note) {
            if (note.tieBack !== undefined)
                return note.tieBack !== null;
            return before.some(function (other) { return other.pitch === note.pitch; });
        });
    }

    function lyricsOf(chord, verse) {
        return listOf(chord.lyrics).filter(function (lyric) { return lyric.verse === verse; });
    }

    function addLyrics(params) {
        var start = cursorFor(params, params.staff, params.voice).tick;
        var cursor = host.score().newCursor();
        var syllables = params.lyrics.map(function (syllable) { return syllable.trim(); });
        var chords = [];
        var previous = null;
        demand(syllables.every(function (s) { return /^[^-_\s](.*[^-_\s])?-?$/.test(s); }), "a syllable is held or empty");
        demand(!/-$/.test(syllables[syllables.length - 1]), "a word is left open");
        cursor.track = params.staff * positions.VOICES + params.voice;
        for (cursor.rewind(0); cursor.segment && chords.length < syllables.length; cursor.next()) {
            var element = cursor.element;
            if (cursor.tick >= start && element.type === host.types.CHORD) {
                var sung = previous && !chords.length ? lyricsOf(previous, params.verse) : [];
                demand(!sung.some(function (lyric) { return lyric.syllabic % 2; }), "a word before it is open");
                demand(!mayBeTiedTo(element, previous), "a note may be tied");
                demand(!lyricsOf(element, params.verse).length, "a note has a syllable already");
                chords.push(element);
                var barEnd = positions.endOf(cursor.measure);
                var end = cursor.tick + element.duration.ticks;
            }
            previous = element;
        }
        demand(chords.length === syllables.length, "there are too few notes");
        demand(Math.min(cursor.segment ? cursor.tick : barEnd, barEnd) === end, "it ends in a tuplet");
        return transaction(function () {
            chords.forEach(function (chord, i) {
                var goesOn = /-$/.test(syllables[i]);
                var follows = i > 0 && /-$/.test(syllables[i - 1]);
                var text = escaped(syllables[i].replace(/-$/, ""));
                var lyric = host.newElement(host.types.LYRICS);
                // Without its track it would be missing from the parts.
                lyric.track = chord.track;
                lyric.text = text;
                lyric.verse = params.verse;
                lyric.syllabic = follows ? (goesOn ? SYLLABIC.middle : SYLLABIC.end) : (goesOn ? SYLLABIC.begin : SYLLABIC.single);
                chord.add(lyric);
                demand(lyricsOf(chord, params.verse).some(function (read) { return read.text === text; }), UNLIKE);
            });
            return { result: { changed: true, addedCount: chords.length }, cursorTick: end };
        });
    }

    function annotationsAt(cursor, type, staff) {
        return listOf(cursor.segment.annotations).filter(function (element) {
            return element.type === type && (staff === null || Math.floor(element.track / positions.VOICES) === staff);
        });
    }

    // `staff` is null for what holds for all staves. Of an `exclusive` type there is only one at a place.
    function annotate(cursor, type, staff, exclusive, text, finish) {
        function isThere() {
            return annotationsAt(cursor, type, staff).some(function (element) { return element.text === text; });
        }
        if (isThere())
            return { result: { changed: false } };
        demand(!exclusive || !annotationsAt(cursor, type, staff).length, "another is there already");
        return transaction(function () {
            var element = host.newElement(type);
            element.text = text;
            cursor.add(element);
            if (finish)
                finish(element);
            demand(isThere(), UNLIKE);
            return { result: { changed: true } };
        });
    }

    function addDynamic(params) {
        var index = DYNAMICS.map(function (row) { return row[0]; }).indexOf(params.type);
        demand(index >= 0, "it is an accent and no level");
        var text = params.type.replace(/./g, function (letter) { return "<sym>" + DYNAMIC_SYMBOLS[letter] + "</sym>"; });
        return annotate(cursorFor(params, params.staff, 0), host.types.DYNAMIC, params.staff, true, text, function (element) {
            element[host.version[0] > 3 ? "dynamicType" : "subtype"] = index + 1;
            element.velocity = DYNAMICS[index][1];
            demand(element.velocity === DYNAMICS[index][1], UNLIKE);
        });
    }
    // Earlier versions of 4 give a plugin no way to say which dynamic it is.
    addDynamic.works = function () {
        return host.version[0] !== 4 || host.version[1] >= 6;
    };

    function addStaffText(params) {
        return annotate(cursorFor(params, params.staff, 0), host.types.STAFF_TEXT, params.staff, false, escaped(params.text));
    }

    function addRehearsalMark(params) {
        return annotate(cursorFor(params, 0, 0), host.types.REHEARSAL_MARK, null, true, escaped(params.text));
    }

    function setTempo(params) {
        var unit = BEAT_UNITS[params.beatUnit];
        demand(unit, "the beat is dotted");
        var text = (params.text ? escaped(params.text) + " " : "") + "<sym>" + unit[0] + "</sym> = " + params.bpm;
        var reply = annotate(cursorFor(params, 0, 0), host.types.TEMPO_TEXT, null, true, text, function (element) {
            element.tempo = params.bpm * unit[1] / 60;
            element.tempoFollowText = true;
            demand(Math.abs(element.tempo * 60 - params.bpm * unit[1]) < 0.01, UNLIKE);
        });
        reply.result.quarterBpm = params.bpm * unit[1];
        return reply;
    }

    function appendMeasure(params) {
        var score = host.score();
        var total = score.nmeasures + params.count;
        var end = score.lastMeasure.lastSegment;
        return transaction(function () {
            // A final barline that was set by hand would stay behind, in the middle of the piece.
            for (var staff = 0; staff < score.nstaves; staff++) {
                var barline = end.elementAt(staff * positions.VOICES);
                if (!barline || barline.generated)
                    continue;
                demand(typeof barline.barlineType === "number", "the last barline cannot be read");
                if (barline.barlineType === BARLINE.end)
                    barline.barlineType = BARLINE.normal;
            }
            score.appendMeasures(params.count);
            demand(score.nmeasures === total, UNLIKE);
            return { result: { changed: true, numMeasures: total } };
        });
    }

    var edits = {
        addNote: addNote,
        addChord: addChord,
        addRest: addRest,
        addLyrics: addLyrics,
        addDynamic: addDynamic,
        addStaffText: addStaffText,
        addTechniqueText: addStaffText,
        addRehearsalMark: addRehearsalMark,
        setTempo: setTempo,
        appendMeasure: appendMeasure
    };
    Object.keys(edits).forEach(function (name) {
        if (edits[name].works && !edits[name].works())
            delete edits[name];
    });
    return edits;
}

var UNLIKE = "it did not read back as it was written";

function demand(condition, cause) {
    if (!condition)
        throw { code: "declined", message: cause };
}

// From a whole note to a 128th, with up to two dots.
function isOneValue(ticks) {
    for (var plain = WHOLE_TICKS; plain >= 15; plain /= 2)
        if (ticks === plain || ticks === plain * 1.5 || ticks === plain * 1.75)
            return ticks === Math.floor(ticks);
    return false;
}

// MuseScore reads a text as markup.
function escaped(text) {
    return text.replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");
}

function listOf(qmlList) {
    var list = [];
    for (var i = 0; qmlList && i < qmlList.length; i++)
        list.push(qmlList[i]);
    return list;
}

function modulo(number, divisor) {
    return (number % divisor + divisor) % divisor;
}
