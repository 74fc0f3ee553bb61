//! The system's file dialog: the user, and never the page, chooses which file is read or written.

use std::path::PathBuf;

use tauri::AppHandle;

pub(crate) enum Purpose {
    Open,
    /// With the name to suggest.
    Save(String),
}

/// Blocks until the user has chosen or cancelled.
#[cfg(target_os = "linux")]
pub(crate) fn choose(app: &AppHandle, title: &'static str, purpose: Purpose) -> Option<PathBuf> {
    use gtk::prelude::*;

    let (sender, chosen) = std::sync::mpsc::channel();
    let parent = crate::windows::Pane::Main.window(app)?;
    app.run_on_main_thread(move || {
        let parent = parent.gtk_window().ok();
        let chooser = gtk::FileChooserNative::new(
            Some(title),
            parent.as_ref(),
            match purpose {
                Purpose::Open => gtk::FileChooserAction::Open,
                Purpose::Save(_) => gtk::FileChooserAction::Save,
            },
            None,
            None,
        );
        chooser.set_modal(true);
        chooser.set_do_overwrite_confirmation(true);
        chooser.set_current_folder(gtk::glib::home_dir());
        if let Purpose::Save(name) = &purpose {
            chooser.set_current_name(name);
        }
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
pub(crate) fn choose(_app: &AppHandle, title: &'static str, purpose: Purpose) -> Option<PathBuf> {
    use tauri::async_runtime::block_on;

    let dialog = rfd::AsyncFileDialog::new().set_title(title);
    let file = match purpose {
        Purpose::Open => block_on(dialog.pick_file()),
        Purpose::Save(name) => block_on(dialog.set_file_name(name).save_file()),
    };
    file.map(|file| file.path().to_owned())
}
