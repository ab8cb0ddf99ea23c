// The commands that are about the editor and change no music.

var SELECTION_START = 1;
var SELECTION_END = 2;

function commands(host, positions, state, edits) {
    var isVersion3 = host.version[0] < 4;
    // readScore and closeScore are stubs from 4.0 until 4.7, which leaves the File menu's commands.
    var reloadsByMenu = host.version[0] === 4 && host.version[1] < 7;
    var playing = false;

    function openScores() {
        var open = isVersion3 ? host.openScores() : [host.score()];
        var names = [];
        for (var i = 0; i < open.length && open[i]; i++)
            names.push(open[i].scoreName);
        return names;
    }

    function getCapabilities() {
        var score = host.score();
        return {
            museScoreVersion: host.version.join("."),
            reloadsByMenu: reloadsByMenu,
            file: state.file(),
            isTyping: state.isTyping(),
            edits: Object.keys(edits),
            score: score ? identity(score) : null,
            openScores: openScores()
        };
    }
    getCapabilities.needsNoScore = true;
    getCapabilities.keepsTyping = true;

    function save() {
        host.cmd("file-save");
        return {};
    }
    save.keepsTyping = isVersion3;

    // The caller saves first: closing a changed score opens a dialog.
    // The menu's command also ends this window if another is empty, which the caller has looked into.
    function close() {
        if (reloadsByMenu)
            host.cmd("file-close");
        else
            host.closeScore(host.score());
        return {};
    }

    // Only for version 3: in version 4 this command ends every window.
    function quit() {
        if (!isVersion3 || host.score())
            throw { code: "declined", message: "only an empty MuseScore 3 is ended" };
        host.cmd("quit");
        return {};
    }
    quit.needsNoScore = true;

    function open(path) {
        // This opens the file that was saved last, in any window, so the caller has just saved.
        if (reloadsByMenu)
            host.cmd("continue-last-session");
        else
            host.readScore(path);
        return host.score();
    }

    function reload(params) {
        var name = host.score().scoreName;
        var parts = /([^\/\\]*)\.msc[zx]$/i.exec(String(params.path));
        if (!parts || parts[1] !== name || !host.exists(params.path))
            throw { code: "path", message: "only the open score's own file can be reloaded" };
        close();
        // Still open if the person cancelled a dialog, and MuseScore 4 would then start a second process.
        var score = openScores().indexOf(name) < 0 && open(params.path);
        if (!score || score.scoreName !== name)
            throw { code: "reload", message: "MuseScore did not open the file again" };
        playing = false;
        return identity(score);
    }

    function selectedRange(score) {
        var cursor = score.newCursor();
        cursor.rewind(SELECTION_START);
        if (!cursor.segment)
            return null;
        var range = { startTick: cursor.tick, startStaff: cursor.staffIdx, voice: 0 };
        cursor.rewind(SELECTION_END);
        range.endTick = cursor.segment ? cursor.tick : positions.endOf(score.lastMeasure);
        range.endStaff = cursor.staffIdx + 1;
        return range;
    }

    // The box round the selected elements. It ends at the last one's onset.
    function selectedElements(score) {
        var elements = score.selection ? score.selection.elements : [];
        var range = null;
        for (var i = 0; i < elements.length; i++) {
            var tick = positions.tickOf(elements[i], host.types);
            var staff = Math.floor(elements[i].track / positions.VOICES);
            if (tick === null)
                continue;
            range = range || { startTick: tick, endTick: tick, startStaff: staff, endStaff: staff + 1,
                               voice: elements[i].track % positions.VOICES };
            range.startTick = Math.min(range.startTick, tick);
            range.endTick = Math.max(range.endTick, tick);
            range.startStaff = Math.min(range.startStaff, staff);
            range.endStaff = Math.max(range.endStaff, staff + 1);
        }
        if (range && range.endTick > range.startTick)
            range.endTick++;
        return range;
    }

    function getSelection() {
        var score = host.score();
        var range = selectedRange(score) || selectedElements(score);
        if (range) {
            range.startMeasure = positions.numberOfBarAt(score, range.startTick);
            range.endMeasure = positions.numberOfBarAt(score, Math.max(range.startTick, range.endTick - 1));
        }
        return { selection: range };
    }
    getSelection.keepsTyping = true;

    function selectDirectly(score, measure, staff) {
        function select() {
            score.startCmd();
            // A range that ends within a multi-bar rest is refused, and the last bar ends one tick past the score.
            for (var last = measure; last; last = last.nextMeasure) {
                var end = positions.endOf(last) + (last.nextMeasure ? 0 : 1);
                if (score.selection.selectRange(positions.startOf(measure), end, staff, staff + 1))
                    break;
            }
            score.endCmd();
        }
        select();
        if (score.showElementInScore) {
            score.showElementInScore(measure, staff);
        } else {
            // Only a move of the selection scrolls the view.
            host.cmd("select-next-measure");
            select();
        }
    }

    // Before 3.5 a plugin can select only as a person does with the keys. Each loop ends when it stops moving.
    function selectByKeys(score, measure, staff) {
        function moveWhile(code, isShort) {
            var before = null;
            for (var now = selectedElements(score); now && isShort(now); now = selectedElements(score)) {
                if (JSON.stringify(now) === before)
                    return;
                before = JSON.stringify(now);
                host.cmd(code);
            }
        }
        host.cmd("escape");
        host.cmd("first-element");
        host.cmd("next-chord");
        moveWhile("next-measure", function (now) { return now.startTick < positions.startOf(measure); });
        moveWhile("next-track", function (now) { return now.startStaff < staff; });
        host.cmd("select-next-measure");
    }

    function showMeasure(params) {
        var score = host.score();
        var measure = positions.barNumbered(score, params.measure);
        if (!measure || params.staff >= score.nstaves)
            throw { code: "range", message: "the score has " + score.nmeasures + " bars and " + score.nstaves + " staves" };
        var select = score.selection && score.selection.selectRange ? selectDirectly : selectByKeys;
        select(score, measure, params.staff);
        return getSelection();
    }

    // No version tells a plugin whether it is playing, and "play" is a toggle.
    function play() {
        // In version 3 stopping also drops the selection, which says where to start.
        if (playing || !isVersion3)
            stop();
        host.cmd("play");
        playing = true;
        return {};
    }

    function stop() {
        host.cmd(isVersion3 ? "escape" : "stop");
        playing = false;
        return {};
    }

    return {
        getCapabilities: getCapabilities,
        getSelection: getSelection,
        showMeasure: showMeasure,
        play: play,
        stop: stop,
        save: save,
        reload: reload,
        close: close,
        quit: quit
    };
}

function identity(score) {
    return {
        scoreName: score.scoreName,
        title: score.title,
        numMeasures: score.nmeasures,
        numStaves: score.nstaves
    };
}
