//! Small steps through the DOM that several components take.

use phiddle_protocol::{Key, Selection};
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{Element, Event, HtmlElement, HtmlInputElement, ResizeObserver};

/// Calls a function now and whenever an element changes size, until it is dropped.
pub struct SizeWatch {
    observer: ResizeObserver,
    _resized: Closure<dyn Fn()>,
}

impl SizeWatch {
    /// Starts to watch.
    pub fn new(element: &Element, resized: impl Fn() + 'static) -> Option<Self> {
        let resized = Closure::<dyn Fn()>::new(resized);
        let observer = ResizeObserver::new(resized.as_ref().unchecked_ref()).ok()?;
        observer.observe(element);
        Some(Self { observer, _resized: resized })
    }
}

impl Drop for SizeWatch {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}

/// The nearest element that matches `selector`, from the event's target outwards.
pub fn closest(event: &Event, selector: &str) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?
}

/// The value or block that an event points at.
pub fn key_at(event: &Event) -> Option<Key> {
    key_in(&closest(event, "[data-key]")?, "data-key")
}

/// The edge out of a branch that an event points at.
pub fn choice_at(event: &Event) -> Option<(Key, Key)> {
    let edge = closest(event, ".edge:has(.choice)")?;
    key_in(&edge, "data-from").zip(key_in(&edge, "data-to"))
}

/// The value of the input or select that an event comes from.
pub fn value(event: &Event) -> String {
    event.target().map(|target| target.unchecked_into::<HtmlInputElement>().value()).unwrap_or_default()
}

/// The first element under `root` that matches `selector`.
pub fn find(root: &Element, selector: &str) -> Option<HtmlElement> {
    root.query_selector(selector).ok()??.dyn_into().ok()
}

/// Gives the keyboard to the first element under `root` that matches `selector`.
pub fn focus(root: &Element, selector: &str) {
    if let Some(element) = find(root, selector) {
        // An element that cannot take focus leaves it where it was.
        let _ = element.focus();
    }
}

/// Highlights the selection in all listings and graphs. Marking the few elements concerned is far cheaper than sending
/// and parsing their markup again.
pub fn highlight_selection(selection: &Selection) {
    let keys = selection.key.iter().chain(&selection.kin).map(|key| format!(", [data-key={key}]"));
    let blocks = selection.blocks.iter().flatten().map(|block| format!(", .block[data-key={block}]"));
    let edges = selection.key.filter(|key| matches!(key, Key::Block(_))).map(|key| format!(", [data-from={key}]"));
    let selector: String = ["[data-lit]".to_owned()].into_iter().chain(keys).chain(blocks).chain(edges).collect();
    for_each(&selector, |element| {
        let own = key_in(element, "data-key")
            .or_else(|| key_in(element, "data-from").filter(|&from| Some(from) == selection.key));
        let how = match own.map(|own| (own, selection.key)) {
            // An earlier result's identities are not those of today's text.
            _ if element.closest(".stale").is_ok_and(|stale| stale.is_some()) => None,
            Some((own, key)) if Some(own) == key => Some("selected"),
            Some((own, _)) if selection.kin.contains(&own) => Some("kin"),
            Some(_) if selection.blocks.contains(&own) && element.matches(".block") == Ok(true) => Some("holder"),
            _ => None,
        };
        // Even a change that is undone at once would cost the browser a new style and a new picture.
        if element.get_attribute("data-lit").as_deref() != how {
            set(element, "data-lit", how);
        }
    });
}

/// The key that `attribute` of `element` holds.
pub fn key_in(element: &Element, attribute: &str) -> Option<Key> {
    Key::parse(&element.get_attribute(attribute)?)
}

/// Calls `visit` on each element that matches `selector`.
pub fn for_each(selector: &str, mut visit: impl FnMut(&Element)) {
    let Ok(nodes) = gloo::utils::document().query_selector_all(selector) else { return };
    (0..nodes.length()).filter_map(|index| nodes.get(index)).for_each(|node| visit(node.unchecked_ref()));
}

/// Sets or removes an attribute.
pub fn set(element: &Element, name: &str, value: Option<&str>) {
    // The attribute's name is valid, so neither call can fail.
    let _ = match value {
        Some(value) => element.set_attribute(name, value),
        None => element.remove_attribute(name),
    };
}
