//! `phiddle link` warns of a link that Firefox does not open.

mod support;

use phiddle_core::types::FIREFOX_MAX_URL_LENGTH;

use support::phiddle;

#[test]
fn the_warning_starts_past_the_limit_of_firefox() {
    // Pseudo-random digits, which compress to a link that is a little below the limit.
    let mut rng = fastrand::Rng::with_seed(1);
    let text: String = (0..170_000).map(|_| format!("{:08x}", rng.u32(..))).collect();
    let make_link = |base_length: usize| phiddle(&format!("link - --base {}", "b".repeat(base_length)), &text);
    let base_length = 1 + FIREFOX_MAX_URL_LENGTH - make_link(1).1.trim_end().len();
    let (status, link, errors) = make_link(base_length);
    assert_eq!((status, link.trim_end().len(), errors.as_str()), (0, FIREFOX_MAX_URL_LENGTH, ""));
    let (status, _, errors) = make_link(base_length + 1);
    assert_eq!(status, 0);
    assert!(
        errors.starts_with("warning: the link has 1048577 characters, and Firefox opens at most 1048576"),
        "{errors}"
    );
}
