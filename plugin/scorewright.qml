import QtQuick 2.0
import MuseScore 3.0
import FileIO 3.0
import "edits.js" as Edits
import "editor.js" as Editor
import "positions.js" as Positions
import "protocol.js" as Protocol
import "resident.js" as Resident
import "transport.js" as Transport
import "window.js" as WindowState

// Only the wiring is here. With no pluginType there is no window; an open one makes MuseScore 4 refuse edits.
MuseScore {
    id: root
    //4.4 title: "Scorewright"
    menuPath: "Plugins.Scorewright"
    description: "Lets Scorewright read and edit the open score."
    version: "2"
    requiresScore: false

    property bool resident: false

    FileIO {
        id: file
    }

    Timer {
        id: looking
        interval: 30
        repeat: true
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
            read: function (name) { file.source = Qt.resolvedUrl(name); return file.read() },
            md5: function (text) { return Qt.md5(text) },
            hasCaret: function () { return Qt.inputMethod.cursorRectangle.height > 0 },
            newRequest: function () { return new XMLHttpRequest() },
            createQml: function (source) { return Qt.createQmlObject(source, root) }
        }
        var state = WindowState.observer(host)
        var edits = Edits.commands(host, Positions)
        var answer = Protocol.answerer(host, state, Editor.commands(host, Positions, state, edits), edits)
        looking.triggered.connect(Transport.callTaker(host, answer))
        looking.start()
    }

    // MuseScore 4 makes a new instance at each start, as after every reload, and keeps them all.
    onRun: {
        if (mscoreMajorVersion >= 4 && Resident.isFirst())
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
