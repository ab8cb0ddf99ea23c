.pragma library

// Shared by every instance of the plugin, and outlives them.
var started = false;
var instance = null;

function isFirst() {
    var first = !started;
    started = true;
    return first;
}

function keep(url) {
    instance = Qt.createComponent(url).createObject(null, { resident: true });
}
