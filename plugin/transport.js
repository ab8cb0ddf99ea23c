// The plugin listens on nothing. A Scorewright process that wants it listens on loopback, and leaves a call in a file.
// The plugin then posts to that port: the response to each post is a request, and the next post is the reply.

var CALLS_FILE = ".scorewright/calls.json";
var CONNECTION_FILE = "connection.json";
var HTTP_OK = 200;

// Returns the function that looks for new calls. `answer(text, token)` gives the reply to a request.
function callTaker(host, answer) {
    // Tells this window from every other, and from itself after a restart.
    var windowId = host.md5(Date.now() + ":" + Math.random() + ":" + Math.random()).slice(0, 12);
    var lastText = "";
    var taken = [];

    function converse(url, token, reply) {
        var post = host.newRequest();
        post.onreadystatechange = function () {
            if (post.readyState === post.DONE && post.status === HTTP_OK && post.responseText)
                converse(url, token, answer(post.responseText, token));
        };
        post.open("POST", url);
        post.setRequestHeader("Content-Type", "application/json");
        post.send(reply);
    }

    function take(call, token) {
        var port = Number(call.port);
        // Shows that we hold the token without giving it away. With the port in it, no other server can pass it on.
        var proof = host.md5([token, port, call.challenge, windowId, token].join(":"));
        converse("http://127.0.0.1:" + port + "/" + windowId + "/" + proof, token, "{}");
    }

    return function () {
        var text = host.read(CALLS_FILE);
        if (text === lastText || answer.willSoonBeFree())
            return;
        var calls, token;
        try {
            calls = JSON.parse(text);
            token = JSON.parse(host.read(CONNECTION_FILE)).token;
        } catch (error) {
            // Half written, and whole at the next look.
            return;
        }
        var earlier = taken;
        lastText = text;
        taken = calls.map(function (call) { return call.challenge; });
        calls.forEach(function (call) {
            var isForUs = call.window === windowId || call.window === "*";
            if (isForUs && call.expires * 1000 > Date.now() && earlier.indexOf(call.challenge) < 0)
                take(call, token);
        });
    };
}
