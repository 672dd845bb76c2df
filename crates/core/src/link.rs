//! Links: a [`Playground`] in a URL's fragment. `docs/reference/links.md` gives the format, which every later release must read.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use phiddle_driver::{MAX_PASSES, block_key, inst_key};
use phiddle_ir::Body;
use phiddle_protocol::{Key, Playground, Response};
use phiddle_text::Printer;
use phiddle_verify::Document;

const VERSION: u32 = 1;
/// Chromium opens no URL beyond 2 MiB.
const MAX_LENGTH: usize = 2_000_000;
const MAX_INFLATED: usize = 16 << 20;

/// Why a link cannot be made or read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    /// The fragment does not start with a format version.
    #[error("This is not a Phiddle link: those end in #v{VERSION}. and a run of letters.")]
    Foreign,
    /// The format is of a later release.
    #[error("This link comes from a newer Phiddle. Reload or upgrade to open it.")]
    Newer,
    /// It was truncated or altered.
    #[error("This link is damaged. It may have been cut short: ask for it again.")]
    Damaged,
    /// The link, or what it holds, is past the limits.
    #[error(
        "This is too large for a link, which holds {} MB of text, packed into {} MB, and {MAX_PASSES} passes. \
         Send a file instead.",
        MAX_INFLATED >> 20,
        MAX_LENGTH / 1_000_000
    )]
    TooLarge,
    /// The function cannot be extracted from its module, for this reason.
    #[error("{0}")]
    NotExtractable(&'static str),
}

/// The fragment, without its `#`, that holds `playground`.
pub fn encode(playground: &Playground) -> Result<String, LinkError> {
    let json = serde_json::to_vec(playground).expect("a playground has only string keys");
    if json.len() > MAX_INFLATED || playground.passes.len() > MAX_PASSES {
        return Err(LinkError::TooLarge);
    }
    let fragment = format!("v{VERSION}.{}", URL_SAFE_NO_PAD.encode(compress_to_vec_zlib(&json, 7)));
    if fragment.len() > MAX_LENGTH { Err(LinkError::TooLarge) } else { Ok(fragment) }
}

/// The link that opens `playground` in the page at `base`.
pub fn url(base: &str, playground: &Playground) -> Result<String, LinkError> {
    Ok(format!("{}#{}", base.split('#').next().unwrap_or_default(), encode(playground)?))
}

/// `playground` with only its function, or the pair that this is half of, and what that needs.
pub fn cut(playground: Playground) -> Result<Playground, LinkError> {
    let version = playground.llvm.and_then(phiddle_ir::LlvmVersion::from_number);
    let whole = Document::with_version(playground.text, version);
    if !whole.is_valid() {
        return Err(LinkError::NotExtractable("Only a module without errors can be cut down."));
    }
    let (ctx, module) = (whole.ctx(), whole.module());
    let find = |name: &str| module.find(ctx, name).filter(|&function| module.body(function).is_some());
    let function = playground
        .function
        .as_deref()
        .and_then(find)
        .ok_or(LinkError::NotExtractable("The module defines no such function."))?;
    let pair = playground.function.as_deref().and_then(|name| phiddle_driver::find_pair(ctx, module, name));
    let wanted = pair.map_or_else(|| vec![function], Vec::from);
    let text = Printer::new(ctx, &phiddle_passes::extract(ctx, module, &wanted)).module_text();
    let reduced = Document::with_version(text.clone(), version);
    if !reduced.is_valid() {
        return Err(LinkError::NotExtractable(
            "This function needs more of others than their declarations, so it cannot go alone.",
        ));
    }
    let reduced_function = playground.function.as_deref().and_then(|name| reduced.module().find(reduced.ctx(), name));
    let bodies = module.body(function).zip(reduced_function.and_then(|function| reduced.module().body(function)));
    let key = playground.selection_key.as_deref().and_then(Key::parse);
    let selection_key =
        key.zip(bodies).and_then(|(key, (old, new))| remap_key(key, old, new)).map(|key| key.to_string());
    Ok(Playground { text, source: None, selection: None, selection_key, ..playground })
}

/// The key in `new`, which is `old` printed and parsed again, of what `key` names in `old` or in a pass's output for it.
fn remap_key(key: Key, old: &Body, new: &Body) -> Option<Key> {
    fn list_keys(body: &Body) -> impl Iterator<Item = Key> {
        body.layout.iter().copied().map(block_key).chain(body.inst_ids().map(inst_key))
    }
    // A pass allocates handles after those of its input.
    let shift = |index: u32, old_count: usize, new_count: usize| {
        index.checked_sub(old_count as u32)?.checked_add(new_count as u32)
    };
    list_keys(old).zip(list_keys(new)).find(|pair| pair.0 == key).map(|pair| pair.1).or_else(|| match key {
        Key::Argument(_) => Some(key),
        Key::Inst(index) => shift(index, old.insts.len(), new.insts.len()).map(Key::Inst),
        Key::Block(index) => shift(index, old.blocks.len(), new.blocks.len()).map(Key::Block),
    })
}

/// The response to a request to open `url`.
pub fn open(url: &str) -> Response {
    decode(url).map_or_else(|error| Response::Error(error.to_string()), |it| Response::Playground(Box::new(it)))
}

/// What a URL, or its fragment alone, holds.
pub fn decode(url: &str) -> Result<Playground, LinkError> {
    let fragment = url.split_once('#').map_or(url, |(_, fragment)| fragment).trim();
    let (version, payload) =
        fragment.strip_prefix('v').and_then(|rest| rest.split_once('.')).ok_or(LinkError::Foreign)?;
    match version.parse() {
        Ok(VERSION) if fragment.len() > MAX_LENGTH => return Err(LinkError::TooLarge),
        Ok(VERSION) => {}
        Ok(later) if later > VERSION => return Err(LinkError::Newer),
        _ => return Err(LinkError::Foreign),
    }
    // A link at the end of a sentence often takes the punctuation with it.
    let payload = payload.trim_end_matches(['.', ',', ';', ')', '>']);
    let packed = URL_SAFE_NO_PAD.decode(payload).map_err(|_| LinkError::Damaged)?;
    let json = decompress_to_vec_zlib_with_limit(&packed, MAX_INFLATED).map_err(|error| match error.status {
        TINFLStatus::HasMoreOutput => LinkError::TooLarge,
        _ => LinkError::Damaged,
    })?;
    let mut playground: Playground = serde_json::from_slice(&json).map_err(|_| LinkError::Damaged)?;
    // A stranger's exercise must not pass for one of the site's lessons, and write to its progress.
    playground.lesson.iter_mut().for_each(|study| study.name = None);
    let mut pass_count = playground.passes.len();
    for (_, answer) in playground.lesson.iter_mut().flat_map(|study| &mut study.answers) {
        (answer.lesson, pass_count) = (None, pass_count.max(answer.passes.len()));
    }
    if pass_count > MAX_PASSES { Err(LinkError::TooLarge) } else { Ok(playground) }
}
