//! Reductions of whole globals, and of the other top-level entities.

use phiddle_ir::{GlobalId, Linkage, Span};
use phiddle_text::Tok;

use super::Plan;
use crate::edit::{Edit, EditSet};
use crate::subject::{Scope, Subject};

/// Removes, in one step, every entity that neither a culprit nor an entry function needs. The target stays.
pub fn remove_unreachable_entities(subject: &Subject, _: Scope) -> Plan<'_> {
    let entities = &subject.outline.entities;
    let mut roots = subject.list_required_entities();
    roots
        .extend((0..entities.len()).filter(|&index| subject.get_token_text(entities[index].tokens.start) == b"target"));
    let is_reachable = subject.outline.mark_reachable(roots, &EditSet::new(Vec::new()));
    let unreachable = entities.iter().zip(is_reachable).filter(|it| !it.1);
    Plan::from_edits(subject, [unreachable.map(|it| Edit::delete(it.0.span)).collect()])
}

pub fn remove_unreferenced_entities(subject: &Subject, _: Scope) -> Plan<'_> {
    let required = subject.list_required_entities();
    let entities = subject.outline.entities.iter().enumerate();
    let unreferenced = entities.filter(|(index, entity)| !entity.is_referenced && !required.contains(index));
    Plan::from_edits(subject, unreferenced.map(|it| vec![Edit::delete(it.1.span)]))
}

/// The edits that turn the definition of `function` into a declaration.
fn declare_function(subject: &Subject, function: GlobalId) -> Option<Vec<Edit>> {
    let (outline, name) = (&subject.outline, subject.document.module().global(function)?.name_span);
    let entity = &outline.entities[outline.find_entity_at(name.start)?];
    let (name, body_end) = (entity.name?, subject.get_body(function).span.end);
    let parameters_end = outline.tokens.get(outline.skip_group(name + 1) - 1)?.span.end;
    if subject.evidence.entry_functions.contains(&function) || parameters_end > body_end {
        return None;
    }
    let suffix = outline.find_tokens(Span::new(parameters_end, body_end));
    let header = suffix.take_while(|&index| outline.get_kind(index) != Tok::LBrace);
    let groups = header.filter(|&index| outline.get_kind(index) == Tok::GroupId);
    let attributes: Vec<u8> = groups.flat_map(|index| [b" ", subject.get_token_text(index)].concat()).collect();
    let linkages = (entity.tokens.start..name).filter(|&it| Linkage::from_name(subject.get_token_text(it)).is_some());
    let mut edits: Vec<_> = linkages.map(|index| Edit::delete(outline.get_span_with_gap(index..index + 1))).collect();
    edits.push(Edit::replace(outline.tokens[entity.tokens.start].span, "declare"));
    edits.push(Edit::replace(Span::new(parameters_end, body_end), attributes));
    Some(edits)
}

fn plan_declarations(subject: &Subject, is_selected: impl Fn(GlobalId) -> bool) -> Plan<'_> {
    let functions = subject.list_functions(Scope::Module).into_iter().filter(|&function| is_selected(function));
    Plan::from_edits(subject, functions.filter_map(|function| declare_function(subject, function)))
}

/// Removes the bodies of the functions that no run has entered.
pub fn remove_idle_bodies(subject: &Subject, _: Scope) -> Plan<'_> {
    let is_paired = |function| subject.evidence.function_pairs.as_flattened().contains(&function);
    let aliasees = list_aliasees(subject);
    plan_declarations(subject, |it| subject.find_run(it).is_none() && !is_paired(it) && !aliasees.contains(&it))
}

/// The globals that an alias or an ifunc names, which must stay defined.
fn list_aliasees(subject: &Subject) -> Vec<GlobalId> {
    let get_target = |global: &phiddle_ir::Global| match global.kind {
        phiddle_ir::GlobalKind::Alias(target) | phiddle_ir::GlobalKind::IFunc(target) => {
            subject.document.ctx().as_global(target.into())
        }
        _ => None,
    };
    subject.document.module().globals().filter_map(|it| get_target(it.1)).collect()
}

/// Removes the bodies of the other functions. In a pair, a call of a declaration goes to a stub.
pub fn remove_bodies(subject: &Subject, _: Scope) -> Plan<'_> {
    let (evidence, has_stubs) = (&subject.evidence, !subject.evidence.function_pairs.is_empty());
    let is_paired = |function| evidence.function_pairs.as_flattened().contains(&function);
    plan_declarations(subject, |function| !is_paired(function) && (has_stubs || subject.find_run(function).is_none()))
}

/// Replaces the initializers of variables with `zeroinitializer`.
pub fn remove_initializers(subject: &Subject, _: Scope) -> Plan<'_> {
    let outline = &subject.outline;
    let replace_initializer = |entity: &crate::outline::Entity| {
        let is_variable = matches!(outline.get_kind(entity.tokens.start), Tok::Global | Tok::GlobalId);
        if !is_variable || subject.evidence.forbids_null && !entity.references.is_empty() {
            return None;
        }
        let keyword =
            entity.tokens.clone().find(|&it| matches!(subject.get_token_text(it), b"global" | b"constant"))?;
        let start = outline.skip_group(keyword + 1);
        let mut end = start;
        while end < entity.tokens.end && outline.get_kind(end) != Tok::Comma {
            end = outline.skip_group(end);
        }
        let is_compound = end > start + 1 || start < end && outline.get_kind(start) == Tok::Global;
        is_compound.then(|| vec![Edit::replace(outline.get_span_with_gap(start..end), " zeroinitializer")])
    };
    Plan::from_edits(subject, outline.entities.iter().filter_map(replace_initializer))
}
