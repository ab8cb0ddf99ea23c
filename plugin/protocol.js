// One request in, one reply out, in the `action` format with ids and a token.

var PROTOCOL = 2;
var MAX_REQUEST_CHARACTERS = 1000000;
var MAX_ID_CHARACTERS = 64;
var REMEMBERED_IDS = 1000;
// A request that takes longer has probably opened a dialog.
var LONG_REQUEST_MS = 5000;

// A command that throws {code, message} refuses; anything else that it throws is a fault.
function answerer(host, state, editorCommands, editCommands) {
    var running = null;
    var runningSince = 0;
    var seen = [];

    function commandFor(action) {
        var table = has(editorCommands, action) ? editorCommands : editCommands;
        if (!has(table, action))
            throw { code: "unknown", message: "Unknown command: " + action.slice(0, 60) };
        return table[action];
    }

    function checkScore(name) {
        var score = host.score();
        if (!score)
            throw { code: "wrong_score", message: "no score is open" };
        if (score.scoreName !== name)
            throw { code: "wrong_score", message: "the score in front is " + score.scoreName };
    }

    function carryOut(request, token) {
        if (typeof request.token !== "string" || !sameSecret(request.token, token))
            throw { code: "token", message: "the token is missing or wrong" };
        // A dialog runs its own event loop, so requests arrive inside the call that opened it.
        if (running)
            throw { code: "busy", message: "MuseScore is still at " + running };
        var command = commandFor(request.action);
        if (!command.needsNoScore)
            checkScore(request.score);
        // Anything else would end the text, and the person's next keys would enter notes.
        if (!command.keepsTyping && state.isTyping())
            throw { code: "typing", message: "a text is being typed in MuseScore" };
        if (request.id !== undefined) {
            if (seen.indexOf(request.id) >= 0)
                throw { code: "repeated", message: "this request id has been carried out already" };
            seen = seen.slice(1 - REMEMBERED_IDS).concat(request.id);
        }
        running = request.action;
        runningSince = Date.now();
        try {
            return { status: "success", result: command(request.params || {}) };
        } finally {
            running = null;
        }
    }

    function answer(text, token) {
        var request = {};
        var reply;
        try {
            request = parse(text);
            reply = carryOut(request, token);
        } catch (error) {
            reply = { status: "error", code: error.code || "fault", message: String(error.message || error) };
        }
        reply.id = request.id;
        reply.protocol = PROTOCOL;
        return JSON.stringify(reply);
    }

    // Another caller then waits its turn, and is not refused as busy.
    answer.willSoonBeFree = function () {
        return running !== null && Date.now() - runningSince < LONG_REQUEST_MS;
    };
    return answer;
}

function parse(text) {
    if (text.length > MAX_REQUEST_CHARACTERS)
        throw { code: "oversized", message: "the request is past the limit of " + MAX_REQUEST_CHARACTERS + " characters" };
    var request;
    try {
        request = JSON.parse(text);
    } catch (error) {
        throw { code: "malformed", message: "the request is not JSON" };
    }
    if (!isObject(request) || typeof request.action !== "string")
        throw { code: "malformed", message: "the request should be an object with an action" };
    if (request.params !== undefined && !isObject(request.params))
        throw { code: "malformed", message: "params should be an object" };
    if (request.id !== undefined && (typeof request.id !== "string" || request.id.length > MAX_ID_CHARACTERS))
        throw { code: "malformed", message: "id should be a string of up to " + MAX_ID_CHARACTERS + " characters" };
    return request;
}

// Takes as long wherever the first difference is.
function sameSecret(given, secret) {
    var difference = given.length ^ secret.length;
    for (var i = 0; i < secret.length; i++)
        difference |= given.charCodeAt(i) ^ secret.charCodeAt(i);
    return difference === 0;
}

function isObject(value) {
    return typeof value === "object" && value !== null && !Array.isArray(value);
}

function has(table, name) {
    return Object.prototype.hasOwnProperty.call(table, name);
}
