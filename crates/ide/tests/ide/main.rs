//! Repairs, logs and editing, driven by text through the public entry points.

mod editor;
mod header;
mod matching;
mod repair;
mod robustness;
mod support;
mod transcripts;
