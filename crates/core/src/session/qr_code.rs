//! A link as a QR code.

use qrcodegen::{QrCode, QrCodeEcc};

/// The number of blank modules that a scanner needs around the code.
const QUIET_ZONE: i32 = 4;

/// The SVG of `url`. The page shows it black on white in either theme, since not every scanner reads the reverse.
pub fn draw_qr_code(url: &str) -> Result<String, &'static str> {
    let code = QrCode::encode_text(url, QrCodeEcc::Low)
        .or(Err("This link is too long for a QR code, which holds 2,953 characters."))?;
    let modules = (0..code.size()).flat_map(|y| (0..code.size()).map(move |x| (x, y)));
    let dark = modules.filter(|&(x, y)| code.get_module(x, y));
    let path: String = dark.map(|(x, y)| format!("M{} {}h1v1h-1z", x + QUIET_ZONE, y + QUIET_ZONE)).collect();
    let size = code.size() + 2 * QUIET_ZONE;
    Ok(format!(
        r#"<svg class="qr" role="img" aria-label="The link as a QR code" viewBox="0 0 {size} {size}"><path d="{path}"/></svg>"#
    ))
}
