//! The one async runtime, started only when the network is first needed. Sessions share it, so a
//! pooled connection keeps working whichever of them opened it.

use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let mut builder = Builder::new_multi_thread();
    builder
        .worker_threads(1)
        .thread_name("belay-network")
        .enable_all();
    builder.build().expect("the system can start a thread")
});

/// Must not be called from async code.
pub(crate) fn block_on<F: Future>(future: F) -> F::Output {
    RUNTIME.block_on(future)
}
