// What the window knows and the plugin API does not tell. MuseScore 4 lets a plugin build the models behind its own
// title bar and menus, which only read. They are no public interface, so each answer has a safe default.

function observer(host) {
    // Null where this MuseScore has no such model.
    function ask(module, type, question) {
        if (host.version[0] < 4)
            return null;
        var model = null;
        try {
            model = host.createQml("import " + module + " 1.0; " + type + " {}");
            return question(model);
        } catch (error) {
            return null;
        } finally {
            if (model)
                model.destroy();
        }
    }

    // The open score's file, and whether it has unsaved changes. Either is null where it is not known.
    // The path is empty for a score that was imported, never saved, or is in the cloud.
    function file() {
        var known = ask("MuseScore.AppShell", "MainWindowTitleProvider", function (title) {
            title.load();
            return { path: title.filePath, modified: title.fileModified };
        });
        return known || { path: null, modified: null };
    }

    // A text is selected while it is typed.
    function isTyping() {
        var score = host.score();
        var selected = score && score.selection ? score.selection.elements : [];
        if (selected.length !== 1 || typeof selected[0].text !== "string")
            return false;
        // Version 3 shows its caret to input methods, but only while its window has the keyboard.
        if (host.version[0] < 4)
            return host.hasCaret();
        // Only while it is typed does a text's context menu lack the Select submenu.
        return !ask("MuseScore.NotationScene", "NotationContextMenuModel", function (menu) {
            menu.loadItems(host.types.TEXT);
            for (var i = 0; i < menu.items.length; i++)
                if (menu.items[i].subitems.length)
                    return true;
            return false;
        });
    }

    return { file: file, isTyping: isTyping };
}
