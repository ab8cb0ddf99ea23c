import QtQuick 2.0
import MuseScore 3.0
import FileIO 3.0
import "edits.js" as Edits
import "editor.js" as Editor
import "positions.js" as Positions
import "protocol.js" as Protocol
import "resident.js" as Resident
import "transport.js" as Transport

// Only the wiring is here. With no pluginType there is no window; an open one makes MuseScore 4 refuse edits.
MuseScore {
    id: root
    //4.4 title: "Scorewright"
    menuPath: "Plugins.Scorewright"
    description: "Lets Scorewright read and edit the open score."
    version: "1"
    requiresScore: false

    property bool resident: false

    FileIO {
        id: file
    }

    function serve() {
        var host = {
            version: [mscoreMajorVersion, mscoreMinorVersion, mscoreUpdateVersion],
            types: Element,
            score: function () { return curScore },
            openScores: function () { return scores },
            cmd: function (code) { cmd(code) },
            newElement: function (type) { return newElement(type) },
            closeScore: function (score) { closeScore(score) },
            readScore: function (path) { return readScore(path) },
            exists: function (path) { file.source = path; return file.exists() },
            md5: function (text) { return Qt.md5(text) },
            warn: function (text) { console.warn("Scorewright: " + text) },
            socketApi: typeof api === "undefined" ? undefined : api.websocketserver,
            createQml: function (source) { return Qt.createQmlObject(source, root) }
        }
        file.source = Qt.resolvedUrl("connection.json")
        var connection = JSON.parse(file.read())
        var edits = Edits.commands(host, Positions)
        var answer = Protocol.answerer(host, connection, Editor.commands(host, Positions, edits), edits)
        Transport.listen(host, connection.port, answer)
    }

    // Running it again is harmless, and gets a port that was taken the first time.
    onRun: {
        if (mscoreMajorVersion >= 4)
            serve()
    }

    // MuseScore 3 builds each enabled plugin at launch and deletes it. That instance leaves another behind.
    Component.onCompleted: {
        if (resident)
            serve()
        else if (mscoreMajorVersion < 4 && Resident.isFirst())
            Resident.keep(Qt.resolvedUrl("scorewright.qml"))
    }
}
