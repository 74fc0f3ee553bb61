//! Whether a Linux desktop can show a tray icon. Tauri panics without the indicator library, and
//! says nothing when no panel shows the icon, so both are checked first.

#![allow(unsafe_code)]

use std::sync::OnceLock;
use std::time::Duration;

use libloading::Library;
use x11rb::protocol::xproto::ConnectionExt;

const LIBRARIES: [&str; 2] = ["libayatana-appindicator3.so.1", "libappindicator3.so.1"];

pub(super) fn has_library() -> bool {
    static LIBRARY: OnceLock<Option<Library>> = OnceLock::new();
    // SAFETY: these are the libraries that the tray code loads itself, and neither is ever unloaded.
    let load = |name| unsafe { Library::new(name) }.ok();
    LIBRARY
        .get_or_init(|| LIBRARIES.into_iter().find_map(load))
        .is_some()
}

pub(super) fn is_present() -> bool {
    has_status_notifier_host().unwrap_or(false) || has_embedding_panel().unwrap_or(false)
}

fn has_status_notifier_host() -> anyhow::Result<bool> {
    const WATCHER: &str = "org.kde.StatusNotifierWatcher";
    let bus = zbus::blocking::connection::Builder::session()?
        .method_timeout(Duration::from_secs(2))
        .build()?;
    let properties = Some("org.freedesktop.DBus.Properties");
    let question = (WATCHER, "IsStatusNotifierHostRegistered");
    let reply = bus.call_method(
        Some(WATCHER),
        "/StatusNotifierWatcher",
        properties,
        "Get",
        &question,
    )?;
    Ok(reply
        .body()
        .deserialize::<zbus::zvariant::OwnedValue>()?
        .try_into()?)
}

/// The older X11 tray, which the library falls back to.
fn has_embedding_panel() -> anyhow::Result<bool> {
    if crate::system::is_wayland() {
        return Ok(false);
    }
    let (display, screen) = x11rb::connect(None)?;
    let selection = display
        .intern_atom(false, format!("_NET_SYSTEM_TRAY_S{screen}").as_bytes())?
        .reply()?
        .atom;
    Ok(display.get_selection_owner(selection)?.reply()?.owner != x11rb::NONE)
}
