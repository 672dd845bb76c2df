//! Text and pictures into and out of the browser: files, downloads and the clipboard.

use gloo::events::EventListener;
use gloo::file::{Blob, File, ObjectUrl};
use gloo::timers::callback::Timeout;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{CanvasRenderingContext2d, HtmlAnchorElement, HtmlCanvasElement, HtmlImageElement};

/// The largest file that the page opens.
const FILE_LIMIT: u64 = 64 << 20;
/// The most pixels, and the longest side, that browsers allow a canvas.
const CANVAS_LIMITS: (f64, f64) = (16_000_000.0, 16_000.0);
/// The scale at which the 12-pixel text of an exported image is 9 pixels high.
const MIN_PNG_SCALE: f64 = 0.75;

/// Reads a file.
pub async fn read(file: &web_sys::File) -> Result<Vec<u8>, String> {
    let name = file.name();
    if file.size() > FILE_LIMIT as f64 {
        return Err(format!("{name} is larger than {} MB. The command line can read it.", FILE_LIMIT >> 20));
    }
    let buffer = JsFuture::from(file.array_buffer()).await.map_err(|_| format!("{name} could not be read."))?;
    Ok(js_sys::Uint8Array::new(&buffer).to_vec())
}

/// A file's text. Bytes that are not UTF-8 become replacement characters, so the core can still say what kind of file it is.
pub fn decode_text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)).into_owned()
}

/// Offers text as a download.
pub fn save(name: &str, media_type: &str, text: &str) -> Result<(), JsValue> {
    let url = ObjectUrl::from(File::new_with_options(name, text, Some(media_type), None));
    download(name, &url)?;
    // The browser reads the URL some time after the click.
    Timeout::new(60_000, move || drop(url)).forget();
    Ok(())
}

/// Offers an SVG as a PNG, at twice its size where a canvas can be that large. Returns `false`, and offers nothing,
/// if the scale would be under [`MIN_PNG_SCALE`].
pub async fn save_png(name: &str, svg: &str) -> Result<bool, JsValue> {
    let url = ObjectUrl::from(Blob::new_with_options(svg, Some("image/svg+xml")));
    let image = HtmlImageElement::new()?;
    image.set_src(&url);
    JsFuture::from(image.decode()).await?;

    let (width, height) = (f64::from(image.natural_width()), f64::from(image.natural_height()));
    let scale = (CANVAS_LIMITS.0 / (width * height)).sqrt().min(CANVAS_LIMITS.1 / width.max(height)).min(2.0);
    if scale < MIN_PNG_SCALE {
        return Ok(false);
    }
    let canvas: HtmlCanvasElement = gloo::utils::document().create_element("canvas")?.unchecked_into();
    canvas.set_width((width * scale) as u32);
    canvas.set_height((height * scale) as u32);
    let context: CanvasRenderingContext2d = canvas.get_context("2d")?.ok_or(JsValue::NULL)?.unchecked_into();
    context.draw_image_with_html_image_element_and_dw_and_dh(&image, 0.0, 0.0, width * scale, height * scale)?;
    download(name, &canvas.to_data_url()?).map(|()| true)
}

fn download(name: &str, url: &str) -> Result<(), JsValue> {
    let anchor: HtmlAnchorElement = gloo::utils::document().create_element("a")?.unchecked_into();
    anchor.set_href(url);
    anchor.set_download(name);
    anchor.click();
    Ok(())
}

/// Puts text on the clipboard, and says whether the browser allowed it.
pub async fn copy(text: &str) -> bool {
    let clipboard = gloo::utils::window().navigator().clipboard();
    // Pages that are served without TLS have no clipboard.
    !clipboard.is_undefined() && JsFuture::from(clipboard.write_text(text)).await.is_ok()
}

/// Listens for files that are dropped anywhere on the page.
pub fn on_drop(open: yew::Callback<web_sys::FileList>) -> [EventListener; 2] {
    let window = gloo::utils::window();
    let options = gloo::events::EventListenerOptions::enable_prevent_default();
    let transfer = |event: &web_sys::Event| event.unchecked_ref::<web_sys::DragEvent>().data_transfer();
    [
        EventListener::new_with_options(&window, "dragover", options, move |event| {
            if transfer(event).is_some_and(|transfer| transfer.types().includes(&"Files".into(), 0)) {
                event.prevent_default();
            }
        }),
        EventListener::new_with_options(&window, "drop", options, move |event| {
            if let Some(files) =
                transfer(event).and_then(|transfer| transfer.files()).filter(|files| files.length() > 0)
            {
                event.prevent_default();
                open.emit(files);
            }
        }),
    ]
}

/// A function's name as part of a file's name.
pub fn stem(function: Option<&str>) -> String {
    let safe = |c: char| if c.is_alphanumeric() || c == '-' { c } else { '_' };
    function.unwrap_or("module").chars().take(60).map(safe).collect()
}

#[wasm_bindgen::prelude::wasm_bindgen(js_namespace = PhiddleEditor)]
extern "C" {
    #[wasm_bindgen(catch, js_name = fetchText)]
    async fn fetch_text(directory: &str, name: &str) -> Result<wasm_bindgen::JsValue, wasm_bindgen::JsValue>;
}

/// The text of the file `name` in the site's `directory`, unless it cannot be fetched.
pub async fn fetch_site_file(directory: &str, name: &str) -> Option<String> {
    fetch_text(directory, name).await.ok()?.as_string()
}
