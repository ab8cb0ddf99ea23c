// The plugin's own modules against a stand-in for MuseScore 4, shaped after its engraving/api/v1 and network/api.
const assert = require("node:assert/strict");
const crypto = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const vm = require("node:vm");

const [Edits, Editor, Positions, Protocol, Transport] = ["edits", "editor", "positions", "protocol", "transport"].map((name) => {
    const context = vm.createContext({});
    vm.runInContext(fs.readFileSync(path.join(__dirname, "../../plugin", `${name}.js`), "utf8"), context);
    return context;
});
const types = { NOTE: 1, REST: 2, CHORD: 3, SEGMENT: 4, DYNAMIC: 5, LYRICS: 6 };
const PLACE = { staff: 0, voice: 0, startTick: 0 };
const WHOLE = { ...PLACE, duration: { numerator: 1, denominator: 1 } };

// One staff of two bars, each with a whole note.
function museScore(version) {
    const calls = [];
    const barline = { generated: false, barlineType: 32 };
    const bars = [0, 1920].map((tick) => {
        const lyrics = [];
        const notes = [{ pitch: 60, tieBack: null }];
        const element = { type: types.CHORD, duration: { ticks: 1920 }, notes, lyrics, add: (lyric) => lyrics.push(lyric) };
        const firstSegment = { tick, annotations: [], element };
        return { firstSegment, lastSegment: { elementAt: () => barline }, timesigActual: { ticks: 1920 } };
    });
    bars[0].nextMeasure = bars[1];
    let range = null;
    const score = {
        scoreName: "song", nstaves: 1, nmeasures: 2, firstMeasure: bars[0], lastMeasure: bars[1], parts: [{ endTrack: 4 }],
        selection: { selectRange: (...given) => { range = given; } },
        startCmd: () => calls.push("start"),
        endCmd: (rollback) => calls.push(rollback ? "roll back" : "commit"),
        appendMeasures: (count) => { score.nmeasures += count; },
        newCursor: () => ({
            index: -1, staffIdx: 0,
            get measure() { return bars[this.index]; },
            get segment() { return this.measure?.firstSegment ?? null; },
            get tick() { return this.segment?.tick ?? 0; },
            get element() { return this.segment.element; },
            rewind(mode) { this.index = mode === 0 ? 0 : range ? range[mode - 1] / 1920 : -1; },
            next() { return ++this.index < bars.length; },
            nextMeasure() { return this.next(); },
            setDuration(numerator, denominator) { this.ticks = 1920 * numerator / denominator; },
            addRest() { this.segment.element = { type: types.REST, duration: { ticks: this.ticks } }; },
            addNote() {},
            add(element) { this.segment.annotations.push(Object.assign(element, { track: 0 })); },
        }),
    };
    if (version[1] >= 6)
        score.showElementInScore = () => calls.push("scroll");
    const server = { listen(port, connect) { connect(2001); }, onMessage(_, hear) { this.hear = hear; }, send(_, text) { this.sent = text; } };
    const host = {
        version, types, open: score, socketApi: server, openScores: () => [], exists: () => true,
        score: () => host.open,
        cmd: (code) => calls.push(code),
        newElement: (type) => ({ type }),
        closeScore: () => { calls.push("close"); host.open = null; },
        readScore: () => { calls.push("read"); return host.open = score; },
        md5: (text) => crypto.createHash("md5").update(text).digest("hex"),
    };
    const edits = Edits.commands(host, Positions);
    Transport.listen(host, 8765, Protocol.answerer(host, { port: 8765, token: "secret" }, Editor.commands(host, Positions, edits), edits));
    function ask(action, params, token = "secret") {
        server.hear(JSON.stringify({ action, params, token, score: "song" }));
        return JSON.parse(server.sent);
    }
    return { ask, calls, host, bars, barline };
}

test("through MuseScore's own server, only ping goes without the token", () => {
    const { ask, calls } = museScore([4, 5, 2]);
    assert.equal(ask("ping", {}, null).result, "pong");
    for (const action of [...ask("getCapabilities").result.commands, ...ask("getCapabilities").result.edits])
        assert.equal(ask(action, {}, "secre").code, "token");
    assert.deepEqual(calls, []);
});

test("each version declares what it can do", () => {
    const declared = (version) => {
        const { commands, edits, openScores } = museScore(version).ask("getCapabilities").result;
        assert.deepEqual(openScores, ["song"]);
        return ["reload", "addRest", "addDynamic"].filter((name) => [...commands, ...edits].includes(name));
    };
    assert.deepEqual(declared([4, 4, 2]), ["addRest"]);
    assert.deepEqual(declared([4, 6, 5]), ["addRest", "addDynamic"]);
    assert.deepEqual(declared([4, 7, 0]), ["reload", "addRest", "addDynamic"]);
});

test("a reload closes first, and never reads while the score is open, which would start a second process", () => {
    const { ask, calls, host } = museScore([4, 7, 4]);
    assert.equal(ask("reload", { path: "C:\\Music\\song.mscz" }).status, "success");
    host.closeScore = () => calls.push("cancelled");
    assert.equal(ask("reload", { path: "/music/song.mscz" }).code, "reload");
    assert.deepEqual(calls, ["close", "read", "cancelled"]);
});

test("a request that arrives inside a dialog is refused", () => {
    const { ask, host } = museScore([4, 7, 4]);
    const inside = [];
    host.cmd = () => inside.push(ask("addRest", WHOLE).code, ask("ping").result);
    assert.equal(ask("save").status, "success");
    assert.deepEqual(inside, ["busy", "pong"]);
});

test("a rest goes over a note only where there is no other route, and a note that does not read back is rolled back", () => {
    const { ask, calls, bars } = museScore([4, 5, 2]);
    assert.equal(ask("addRest", WHOLE).code, "declined");
    assert.equal(ask("addRest", { ...WHOLE, overNotes: true }).result.result.durationTicks, 1920);
    assert.equal(bars[0].firstSegment.element.type, types.REST);
    assert.equal(ask("addNote", { ...WHOLE, pitch: 60 }).code, "declined");
    assert.deepEqual(calls, ["start", "commit", "start", "roll back"]);
});

test("dynamics, syllables on a repeated pitch, and the final barline", () => {
    const { ask, bars, barline } = museScore([4, 6, 0]);
    ask("addDynamic", { ...PLACE, type: "mf" });
    assert.equal(bars[0].firstSegment.annotations[0].dynamicType, 8);
    assert.equal(ask("addLyrics", { ...PLACE, verse: 0, lyrics: ["A-", "men"] }).result.result.addedCount, 2);
    bars[1].firstSegment.element.notes[0].tieBack = {};
    assert.equal(ask("addLyrics", { ...PLACE, verse: 1, lyrics: ["A-", "men"] }).code, "declined");
    assert.equal(ask("appendMeasure", { count: 2 }).result.result.numMeasures, 4);
    assert.equal(barline.barlineType, 1);
});

test("a bar is selected and scrolled to, and play never toggles off", () => {
    for (const [version, scroll] of [[[4, 4, 2], "select-next-measure"], [[4, 6, 0], "scroll"]]) {
        const { ask, calls } = museScore(version);
        const { selection } = ask("showMeasure", { measure: 2, staff: 0 }).result;
        assert.deepEqual([selection.startMeasure, selection.endMeasure, selection.endTick], [2, 2, 3840]);
        assert.ok(calls.includes(scroll));
        ask("play");
        assert.deepEqual(calls.slice(-2), ["stop", "play"]);
    }
});
