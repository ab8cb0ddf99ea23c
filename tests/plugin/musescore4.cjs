// The plugin's own modules against a stand-in for MuseScore 4.4, 4.5 and 4.7, which have never run here.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const vm = require("node:vm");

const [Edits, Editor, Positions, Protocol, WindowState] = ["edits", "editor", "positions", "protocol", "window"].map((name) => {
    const context = vm.createContext({});
    vm.runInContext(fs.readFileSync(path.join(__dirname, "../../plugin", `${name}.js`), "utf8"), context);
    return context;
});
const types = { SEGMENT: 1 };
const PLACE = { staff: 0, voice: 0, startTick: 0 };
const WHOLE = { ...PLACE, duration: { numerator: 1, denominator: 1 } };

// One staff of two bars.
function museScore(version) {
    const calls = [];
    const bars = [0, 1920].map((tick) => {
        return { firstSegment: { tick }, timesigActual: { ticks: 1920 } };
    });
    bars[0].nextMeasure = bars[1];
    let range = null;
    const score = {
        scoreName: "song", nstaves: 1, nmeasures: 2, firstMeasure: bars[0], lastMeasure: bars[1], parts: [{ endTrack: 4 }],
        selection: { elements: [], selectRange: (...given) => { range = given; return true; } },
        startCmd: () => calls.push("start"),
        endCmd: (rollback) => calls.push(rollback ? "roll back" : "commit"),
        newCursor: () => ({
            index: -1, staffIdx: 0,
            get measure() { return bars[this.index]; },
            get segment() { return this.measure?.firstSegment ?? null; },
            get tick() { return this.segment?.tick ?? 0; },
            rewind(mode) { this.index = mode === 0 ? 0 : range ? Math.floor(range[mode - 1] / 1920) : -1; },
        }),
    };
    if (version[1] >= 6)
        score.showElementInScore = () => calls.push("scroll");
    const host = {
        version, types, open: score, openScores: () => [], exists: () => true,
        score: () => host.open,
        cmd: (code) => calls.push(code),
        closeScore: () => { calls.push("close"); host.open = null; },
        readScore: () => { calls.push("read"); return host.open = score; },
        createQml: () => { throw new Error("no such module"); },
    };
    const edits = Edits.commands(host, Positions);
    const state = WindowState.observer(host);
    const answer = Protocol.answerer(host, state, Editor.commands(host, Positions, state, edits), edits);
    const ask = (action, params) => JSON.parse(answer(JSON.stringify({ action, params, token: "secret", score: "song" }), "secret"));
    return { ask, calls, host };
}

test("without the window's models, nothing is assumed of the file, and a selected text may be being typed", () => {
    const { ask, calls, host } = museScore([4, 4, 2]);
    assert.deepEqual(ask("getCapabilities").result.file, { path: null, modified: null });
    host.open.selection.elements = [{ text: "dol" }];
    assert.deepEqual([ask("save").code, ask("addRest", WHOLE).code, calls], ["typing", "typing", []]);
});

test("each version declares what it can do", () => {
    const declared = (version) => {
        const { reloadsByMenu, edits } = museScore(version).ask("getCapabilities").result;
        return [reloadsByMenu, edits.includes("addDynamic")];
    };
    assert.deepEqual(declared([4, 4, 2]), [true, false]);
    assert.deepEqual(declared([4, 7, 0]), [false, true]);
});

test("a reload closes first, and never reads while the score is open, which would start a second process", () => {
    const { ask, calls, host } = museScore([4, 7, 4]);
    assert.equal(ask("reload", { path: "C:\\Music\\song.mscz" }).status, "success");
    host.closeScore = () => calls.push("cancelled");
    assert.equal(ask("reload", { path: "/music/song.mscz" }).code, "reload");
    assert.deepEqual(calls, ["close", "read", "cancelled"]);
});

test("MuseScore 4 is never told to quit, which would end every window", () => {
    const { ask, calls } = museScore([4, 7, 4]);
    ask("close");
    assert.deepEqual([ask("quit").code, calls], ["declined", ["close"]]);
});

test("a bar is selected and scrolled to, and play never toggles off", () => {
    for (const [version, scroll] of [[[4, 4, 2], "select-next-measure"], [[4, 7, 0], "scroll"]]) {
        const { ask, calls } = museScore(version);
        const { selection } = ask("showMeasure", { measure: 2, staff: 0 }).result;
        assert.deepEqual([selection.startMeasure, selection.endMeasure, selection.endTick], [2, 2, 3840]);
        assert.ok(calls.includes(scroll));
        ask("play");
        assert.deepEqual(calls.slice(-2), ["stop", "play"]);
    }
});
