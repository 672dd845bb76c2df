//! Readable names for C++ and Rust functions.

use std::fmt::{self, Write};

/// Substitutions let a short mangled name stand for an enormous one.
const LONGEST: usize = 2000;

/// A buffer that refuses to grow past [`LONGEST`].
struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, part: &str) -> fmt::Result {
        if self.0.len() + part.len() > LONGEST { Err(fmt::Error) } else { self.0.write_str(part) }
    }
}

/// The name in its source language, if it is mangled.
pub fn demangle(name: &str) -> Option<String> {
    // Without its underscore, a short C name such as `f` would be read as a mangled type.
    if !name.starts_with('_') {
        return None;
    }
    let mut out = Bounded(String::new());
    match rustc_demangle::try_demangle(name) {
        Ok(rust) => write!(out, "{rust:#}").ok()?,
        Err(_) => cpp_demangle::Symbol::new(name).ok()?.structured_demangle(&mut out, &Default::default()).ok()?,
    }
    Some(out.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_cpp_and_rust_and_leaves_c_alone() {
        assert_eq!(demangle("_ZN5shape4areaEii").as_deref(), Some("shape::area(int, int)"));
        assert_eq!(demangle("_ZN4core3fmt5write17h0123456789abcdefE").as_deref(), Some("core::fmt::write"));
        assert_eq!(demangle("_RNvC6_123foo3bar").as_deref(), Some("123foo::bar"));
        assert_eq!(["f", "main", "_start"].map(demangle), [None, None, None]);
    }
}
