//! What the page's first download omits: the code and the messages for constructs and errors that few snippets have.

use std::sync::atomic::{AtomicBool, Ordering};

/// Whether this build can read, verify and print every construct.
pub const IS_FULL_BUILD: bool = cfg!(any(feature = "full", not(target_family = "wasm")));

static WAS_FULL_BUILD_REQUIRED: AtomicBool = AtomicBool::new(false);

/// Returns [`IS_FULL_BUILD`], so that the linker drops the code that it guards. Call it only after finding the
/// construct: once it has returned `false`, no result of this process may be shown.
#[inline(always)]
pub fn require_full_build() -> bool {
    if !IS_FULL_BUILD {
        WAS_FULL_BUILD_REQUIRED.store(true, Ordering::Relaxed);
    }
    IS_FULL_BUILD
}

/// Whether this build has had the code for everything that it was given.
pub fn is_build_sufficient() -> bool {
    IS_FULL_BUILD || !WAS_FULL_BUILD_REQUIRED.load(Ordering::Relaxed)
}
