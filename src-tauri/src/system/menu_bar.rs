//! The macOS menu bar. Without its Edit menu, copy and paste would not reach the page.

use tauri::menu::{Menu, MenuItem, SubmenuBuilder};
use tauri::{AppHandle, Wry};

/// Its own items share their ids, and so their actions, with the tray's menu.
pub(crate) fn build(app: &AppHandle) -> tauri::Result<Menu<Wry>> {
    let item =
        |id: &str, label: &str, keys: Option<&str>| MenuItem::with_id(app, id, label, true, keys);
    let belay = SubmenuBuilder::new(app, "Belay")
        .about(None)
        .separator()
        .item(&item("settings", "Settings…", Some("Cmd+,"))?)
        .separator()
        .services()
        .separator()
        .hide()
        .hide_others()
        .show_all()
        .separator()
        // The stock item would quit without asking about running commands.
        .item(&item("quit", "Quit Belay", Some("Cmd+Q"))?)
        .build()?;
    let file = SubmenuBuilder::new(app, "File")
        .item(&item("new", "New Conversation", Some("Cmd+N"))?)
        .item(&item("ask", "Ask Belay", None)?)
        .separator()
        .close_window()
        .build()?;
    let edit = SubmenuBuilder::new(app, "Edit")
        .undo()
        .redo()
        .separator()
        .cut()
        .copy()
        .paste()
        .select_all()
        .build()?;
    let view = SubmenuBuilder::new(app, "View")
        .item(&item("history", "History", Some("Cmd+Y"))?)
        .separator()
        .fullscreen()
        .build()?;
    let window = SubmenuBuilder::with_id(app, tauri::menu::WINDOW_SUBMENU_ID, "Window")
        .minimize()
        .maximize()
        .separator()
        .item(&item("open", "Belay", None)?)
        .build()?;
    Menu::with_items(app, &[&belay, &file, &edit, &view, &window])
}
