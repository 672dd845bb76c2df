//! Two versions of a function, from two modules, as `@src` and `@tgt` of one module.

use phiddle_ir::GlobalId;
use phiddle_text::{Tok, spell_name};
use phiddle_verify::Document;

use crate::edit::{Edit, EditSet};
use crate::outline::{Outline, is_name};

/// What the names of the target's copies of callees end in.
pub const TARGET_SUFFIX: &str = ".tgt";

fn add_suffix(name: &[u8], suffix: &str) -> Vec<u8> {
    match name.strip_suffix(b"\"") {
        Some(open) => [open, suffix.as_bytes(), b"\""].concat(),
        None => [name, suffix.as_bytes()].concat(),
    }
}

/// The source module with `function` as `@src`, then the target's function of that name as `@tgt`, and what that needs
/// and the source lacks. With `copies_callees`, `@tgt` calls the target's versions of the functions that both define.
pub fn merge_modules([source, target]: [&Document; 2], function: GlobalId, copies_callees: bool) -> Vec<u8> {
    let name = spell_name(source.ctx(), "@", source.ctx().global_names[function]).into_bytes();
    let [source, target] = [source.text(), target.text()];
    let [source_outline, target_outline] = [source, target].map(Outline::new);
    let is_numbered = |kind| matches!(kind, Tok::MdId | Tok::GroupId);
    let numbers = source_outline.tokens.iter().filter(|token| is_numbered(token.kind)).map(|token| token.value);
    let number_offset = numbers.max().map_or(0, |number| number.saturating_add(1));
    let is_definition = |index: usize| {
        &target[target_outline.tokens[target_outline.entities[index].tokens.start].span.range()] == b"define"
    };
    let rename_in_source = |text: &[u8]| match text {
        _ if text == name => Some(b"@src".to_vec()),
        b"@src" | b"@tgt" => Some(add_suffix(text, ".other")),
        _ => None,
    };
    let rename_in_target = |kind: Tok, number: u64, text: &[u8]| match kind {
        _ if text == name => Some(b"@tgt".to_vec()),
        _ if is_numbered(kind) => {
            Some([&text[..1], number.saturating_add(number_offset).to_string().as_bytes()].concat())
        }
        Tok::Global if copies_callees && target_outline.find_entity(text).is_some_and(is_definition) => {
            Some(add_suffix(&rename_in_source(text).unwrap_or(text.to_vec()), TARGET_SUFFIX))
        }
        _ => rename_in_source(text),
    };

    let mut target_edits = Vec::new();
    for entity in &target_outline.entities {
        let is_shared = entity.name.map(|index| target_outline.tokens[index]).is_none_or(|token| {
            let text = &target[token.span.range()];
            let own_name = rename_in_target(token.kind, token.value, text);
            own_name == rename_in_source(text) && source_outline.find_entity(text).is_some()
        });
        target_edits.extend(is_shared.then(|| Edit::delete(entity.span)));
    }
    let shared = EditSet::new(target_edits);
    let is_needed = target_outline.mark_reachable(Vec::from_iter(target_outline.find_entity(&name)), &shared);
    let unneeded = target_outline.entities.iter().zip(is_needed).filter(|it| !it.1).map(|it| Edit::delete(it.0.span));
    let target_names = target_outline.tokens.iter().filter(|token| is_name(token.kind)).filter_map(|token| {
        Some(Edit::replace(token.span, rename_in_target(token.kind, token.value, &target[token.span.range()])?))
    });
    let source_names = source_outline.tokens.iter().filter(|token| is_name(token.kind));
    let source_edits = source_names
        .filter_map(|token| Some(Edit::replace(token.span, rename_in_source(&source[token.span.range()])?)));
    let target_text = shared.extend(unneeded.chain(target_names).collect()).apply(target);
    [EditSet::new(source_edits.collect()).apply(source), target_text].join(&b'\n')
}
