//! Lets the popup appear over full-screen apps on macOS, each of which has a space of its own.

#![allow(unsafe_code)]

use std::ffi::c_void;

use objc2_app_kit::{NSWindow, NSWindowCollectionBehavior as Behavior, NSWindowStyleMask};

/// Takes the pointer that Tauri's `ns_window` gives, on the main thread.
pub(crate) fn join_full_screen(window: *mut c_void) {
    // SAFETY: Tauri hands out a pointer to a live NSWindow, which it keeps for the whole call.
    let Some(window) = (unsafe { window.cast::<NSWindow>().as_ref() }) else {
        return;
    };
    window.setCollectionBehavior(
        Behavior::CanJoinAllSpaces | Behavior::FullScreenAuxiliary | Behavior::Transient,
    );
    window.setStyleMask(window.styleMask() - NSWindowStyleMask::Resizable);
}
