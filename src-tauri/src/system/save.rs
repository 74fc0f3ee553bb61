//! The system's "save as" dialog: the user, and never the page, chooses where a file is written.

use std::path::PathBuf;

use tauri::AppHandle;

const TITLE: &str = "Export conversation";

/// Blocks until the user has chosen or cancelled.
#[cfg(target_os = "linux")]
pub(crate) fn choose(app: &AppHandle, name: String) -> Option<PathBuf> {
    use gtk::prelude::*;

    let (sender, chosen) = std::sync::mpsc::channel();
    let parent = crate::windows::Pane::Main.window(app)?;
    app.run_on_main_thread(move || {
        let parent = parent.gtk_window().ok();
        let chooser = gtk::FileChooserNative::new(
            Some(TITLE),
            parent.as_ref(),
            gtk::FileChooserAction::Save,
            None,
            None,
        );
        chooser.set_modal(true);
        chooser.set_do_overwrite_confirmation(true);
        chooser.set_current_folder(gtk::glib::home_dir());
        chooser.set_current_name(&name);
        // Nothing else keeps a native chooser alive while it is shown.
        let shown = std::cell::Cell::new(Some(chooser.clone()));
        chooser.connect_response(move |chooser, response| {
            let _ = sender.send(
                chooser
                    .filename()
                    .filter(|_| response == gtk::ResponseType::Accept),
            );
            shown.take();
        });
        chooser.show();
    })
    .ok()?;
    chosen.recv().ok()?
}

/// Blocks until the user has chosen or cancelled.
#[cfg(not(target_os = "linux"))]
pub(crate) fn choose(_app: &AppHandle, name: String) -> Option<PathBuf> {
    let dialog = rfd::AsyncFileDialog::new()
        .set_title(TITLE)
        .set_file_name(name);
    tauri::async_runtime::block_on(dialog.save_file()).map(|file| file.path().to_owned())
}
