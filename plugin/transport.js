// The WebSocket server: MuseScore's own from 4.4.2, Qt's before that.

// Made at run time, because a plain import would stop the plugin from loading where the module is absent.
var QT_SERVER = "import QtWebSockets 1.0; WebSocketServer { host: \"127.0.0.1\" }";

function listen(host, port, answer) {
    if (host.socketApi)
        listenThroughMuseScore(host.socketApi, port, answer);
    else
        listenThroughQt(host, port, answer);
}

// This binds every interface and hides a failure to bind.
function listenThroughMuseScore(server, port, answer) {
    server.listen(port, function (client) {
        server.onMessage(client, function (text) {
            server.send(client, answer(text));
        });
    });
}

function listenThroughQt(host, port, answer) {
    var server;
    try {
        server = host.createQml(QT_SERVER);
    } catch (error) {
        host.warn("the QML module QtWebSockets is missing");
        return;
    }
    server.clientConnected.connect(function (socket) {
        socket.textMessageReceived.connect(function (text) {
            socket.sendTextMessage(answer(text));
        });
    });
    server.errorStringChanged.connect(function () {
        host.warn("cannot listen on port " + port + " (" + server.errorString + ")");
    });
    server.port = port;
    server.listen = true;
}
