//! Links open in every later release, and a bad one is refused in words.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use phiddle_core::link::{LinkError, decode, encode};
use phiddle_protocol::{Abi, Pass, Playground, StepRange};
use proptest::prelude::*;

/// Never change this: links like it are in people's notes.
const FIRST_FORMAT: &str = "\
    v1.eJxVjUEOgkAMRa8y6UoTWOASN97DcTFAqxOhQ2YK0ZA5kOfwYhYSTdy1ff-_LiD4EKjhaFpH75flDskzmjn4zpxotzeLZWMiynaynC1DAaN\
    LCRPU5wXYDaiCMYYhCJa-2nDUq2BUoGsgglrihLn45T3PGKVsouP2pqr_Uu_v2D-_VXJ9wnwpgCZuxQfWBCl0jV9N68ck7qraBRqkEHWqFNMmO-T8AXspTL4";

fn link_of(json: &[u8]) -> String {
    format!("v1.{}", URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(json, 1)))
}

#[test]
fn the_first_format_opens() {
    let expected = Playground {
        llvm: None,
        selection: None,
        selection_key: None,
        call: None,
        overlay: None,
        round: None,
        lesson: None,
        loops: None,
        check: false,
        disable_undef_input: false,
        threads: None,
        screen: None,
        prediction: None,
        source: None,
        text: "; café\ndefine void @f() {\n  ret void\n}\n".to_owned(),
        passes: vec![
            Pass { off: true, ..Pass::named("promote-i1") },
            Pass { parameter: "likely".to_owned(), ..Pass::named("invert-branches") },
        ],
        function: Some("f".to_owned()),
        abi: Some(Abi::I1),
        stage: Some(StepRange { before: 1, after: 2 }),
    };
    assert_eq!(decode(&format!("https://example.org/phiddle/#{FIRST_FORMAT}")), Ok(expected.clone()));
    assert_eq!(decode(&format!("#{FIRST_FORMAT}).\n")), Ok(expected));
}

#[test]
fn missing_and_unknown_fields_are_overlooked() {
    let playground = decode(&link_of(br#"{"text": "x", "later": [1]}"#)).unwrap();
    assert_eq!(playground, Playground { text: "x".to_owned(), ..Playground::default() });
}

#[test]
fn each_refusal_names_its_cause() {
    assert_eq!(decode("https://example.org/#top"), Err(LinkError::Foreign));
    assert_eq!(decode("v2.abc"), Err(LinkError::Newer));
    assert_eq!(decode(&link_of(br#"{"text": 7}"#)), Err(LinkError::Damaged));
    assert_eq!(decode(&link_of(&vec![b' '; 17 << 20])), Err(LinkError::TooLarge));
    let long = Playground { passes: vec![Pass::named("promote-i1"); 101], ..Playground::default() };
    assert_eq!(encode(&long), Err(LinkError::TooLarge));
    assert_eq!(decode(&link_of(&serde_json::to_vec(&long).unwrap())), Err(LinkError::TooLarge));
}

#[test]
fn a_link_that_is_cut_anywhere_is_damaged() {
    for length in 3..FIRST_FORMAT.len() {
        assert_eq!(decode(&FIRST_FORMAT[..length]), Err(LinkError::Damaged), "at {length}");
    }
}

proptest! {
    #[test]
    fn any_text_survives(text in any::<String>()) {
        let playground = Playground { text, ..Playground::default() };
        prop_assert_eq!(decode(&encode(&playground).unwrap()), Ok(playground));
    }
}
