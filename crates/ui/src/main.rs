//! Phiddle's page. It knows the protocol and the lexer's colours, and nothing else about IR.
//!
//! Each of the [`features`] owns its state, its actions and its view. They share the [`shell`], and [`app`] assembles
//! them into the page. The other modules each wrap one browser API or library.

mod app;
mod codemirror;
mod dom;
mod embed;
mod features;
mod files;
mod message;
mod navigation;
mod shell;
mod storage;
mod widgets;
mod worker;

fn main() {
    // If the editor's script did not arrive, the words in `index.html` stay, and say what to do.
    if gloo::utils::window().get("PhiddleEditor").is_none() {
        return;
    }
    let root = gloo::utils::document().get_element_by_id("app").expect("index.html has an #app");
    root.set_inner_html("");
    yew::Renderer::<app::App>::with_root(root).render();
}
