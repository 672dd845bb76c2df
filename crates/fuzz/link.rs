//! Opens any bytes as a link, and as the JSON in one. What opens must survive being shared again.

#![no_main]

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use phiddle_core::link::{decode, encode};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The checksum would stop nearly all changes to a packed link before its JSON is read.
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(bytes, 0);
    let [raw, packed] = [bytes, &packed].map(|payload| format!("#v1.{}", URL_SAFE_NO_PAD.encode(payload)));
    for url in [&*String::from_utf8_lossy(bytes), &raw, &packed] {
        if let Ok(playground) = decode(url) {
            assert_eq!(encode(&playground).and_then(|again| decode(&again)), Ok(playground));
        }
    }
});
