//! The compact view for a frame in another page, which the address asks for with `?embed`.

use gloo::utils::window;

fn has_flag(flag: &str) -> bool {
    window().location().search().is_ok_and(|search| search.split(['?', '&']).any(|part| part == flag))
}

/// Whether this is the embedded view. It neither reads nor writes storage.
pub fn is_on() -> bool {
    has_flag("embed")
}

/// Whether the editor takes no changes.
pub fn is_read_only() -> bool {
    is_on() && has_flag("readonly")
}

/// The address of the full page.
pub fn site() -> String {
    window().location().href().unwrap_or_default().split(['?', '#']).next().unwrap_or_default().to_owned()
}

/// The HTML that embeds the work in a link's `fragment`.
pub fn snippet(fragment: &str, is_read_only: bool) -> String {
    let url = format!("{}?embed{}#{fragment}", site(), if is_read_only { "&readonly" } else { "" });
    let url = url.replace('&', "&amp;");
    format!(
        r#"<iframe src="{url}" title="Phiddle" width="100%" height="600" loading="lazy" allow="clipboard-write"></iframe>"#
    )
}
