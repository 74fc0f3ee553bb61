//! The least that Tauri can do, with its default settings, for `tests/bench/desktop.sh` to measure
//! the app against: a window, and a hidden popup with a field that the hotkey shows and hides.

use tauri::http::Response;
use tauri::{Manager, WebviewUrl, WebviewWindowBuilder};
use tauri_plugin_global_shortcut::{GlobalShortcutExt, ShortcutState};

const PAGE: &str = include_str!("bare.html");

fn main() -> anyhow::Result<()> {
    let page = |title: &str| {
        anyhow::Ok(WebviewUrl::CustomProtocol(
            format!("bare://localhost/{title}").parse()?,
        ))
    };
    let (main, popup) = (page("main")?, page("popup")?);
    tauri::Builder::default()
        .plugin(tauri_plugin_global_shortcut::Builder::new().build())
        .register_uri_scheme_protocol("bare", |_, request| {
            let title = if request.uri().path() == "/popup" {
                "Ask Belay"
            } else {
                "Belay"
            };
            let mut response = Response::new(PAGE.replace("TITLE", title).into_bytes());
            response.headers_mut().insert(
                "content-type",
                tauri::http::HeaderValue::from_static("text/html"),
            );
            response
        })
        .setup(|app| {
            WebviewWindowBuilder::new(app, "bare-main", main)
                .title("Belay")
                .inner_size(1120.0, 760.0)
                .build()?;
            WebviewWindowBuilder::new(app, "bare-popup", popup)
                .title("Ask Belay")
                .inner_size(720.0, 96.0)
                .visible(false)
                .decorations(false)
                .always_on_top(true)
                .build()?;
            app.global_shortcut()
                .on_shortcut("CmdOrCtrl+Shift+Space", |app, _, event| {
                    if let (ShortcutState::Pressed, Some(popup)) =
                        (event.state, app.get_webview_window("bare-popup"))
                    {
                        let toggled = match popup.is_visible() {
                            Ok(true) => popup.hide(),
                            _ => popup.show().and_then(|()| popup.set_focus()),
                        };
                        toggled.expect("the popup can be shown and hidden");
                    }
                })?;
            Ok(())
        })
        .run(tauri::generate_context!())?;
    Ok(())
}
