//! Has WebKitGTK draw without the GPU. Text needs none, and using one costs memory and gives blank
//! windows on some drivers. WebKit's own setting for this comes too late for a view that Tauri has
//! made, and then crashes the page on Wayland, so it takes the variable.

#![allow(unsafe_code)]

const VARIABLE: &str = "WEBKIT_DISABLE_COMPOSITING_MODE";

/// Returns the variable if this set it, so that commands can be kept from inheriting it. The user's
/// own value is left alone. Must be called before the program starts a thread.
pub(crate) fn without_gpu() -> Option<String> {
    std::env::var_os(VARIABLE).is_none().then(|| {
        // SAFETY: `main` calls this first, while it is the only thread.
        unsafe { std::env::set_var(VARIABLE, "1") };
        VARIABLE.to_owned()
    })
}
