//! The reductions, and the order in which they are tried.
//!
//! A reduction only proposes edits. It need not keep the module valid, since the oracle tests every candidate.

mod calls;
mod control_flow;
mod entities;
mod instructions;
mod syntax;

use std::ops::Range;

use phiddle_interpreter::InstLocation;
use phiddle_ir::{GlobalId, InstId};

use self::calls::{enter_frame, inline_calls, remove_parameters};
use self::control_flow::{
    break_back_edges, bypass_blocks, cut_to_culprit, fold_hot_branches, fold_to_successor, fold_to_taken_edge,
    fold_towards_culprit, merge_blocks, return_early,
};
use self::entities::{
    remove_bodies, remove_idle_bodies, remove_initializers, remove_unreachable_entities, remove_unreferenced_entities,
};
use self::instructions::{
    forward_operand, forward_stores, remove_finished_calls, remove_instructions, remove_outside_slice, replace_operands,
};
use self::syntax::{
    remove_annotation_kinds, remove_annotations, remove_comments, remove_debug_info, remove_elements, remove_lines,
};
use crate::edit::Edit;
use crate::subject::{Scope, Subject};

/// Lists what could be removed from a subject.
pub type Reduction = fn(&Subject, Scope) -> Plan<'_>;

/// Returns the edits for some instructions of a function, each with the choice that was made for it.
type FunctionEdit<T> = fn(&Subject, GlobalId, &[(InstId, T)]) -> Vec<Edit>;

/// What usually removes most of a large module in a few tests.
pub const COARSE: &[Reduction] = &[
    remove_idle_bodies,
    remove_debug_info,
    remove_unreachable_entities,
    fold_to_taken_edge,
    enter_frame,
    cut_to_culprit,
    enter_frame,
    remove_finished_calls,
    fold_towards_culprit,
    fold_hot_branches,
    remove_idle_bodies,
    fold_to_taken_edge,
    merge_blocks,
    remove_comments,
];

/// What cuts one function of the stack down to the path to the fault.
pub const PER_FRAME: &[Reduction] = &[
    fold_towards_culprit,
    return_early,
    remove_outside_slice,
    enter_frame,
    remove_instructions,
    enter_frame,
    remove_idle_bodies,
    fold_to_taken_edge,
];

/// What removes code.
pub const STRUCTURAL: &[Reduction] = &[
    remove_idle_bodies,
    fold_to_taken_edge,
    fold_hot_branches,
    remove_bodies,
    remove_unreferenced_entities,
    fold_towards_culprit,
    return_early,
    remove_outside_slice,
    remove_instructions,
    forward_stores,
    forward_operand::<0>,
    forward_operand::<1>,
    forward_operand::<2>,
    fold_to_successor::<0>,
    fold_to_successor::<1>,
    break_back_edges::<1>,
    break_back_edges::<0>,
    merge_blocks,
    bypass_blocks,
    remove_initializers,
    remove_parameters,
    enter_frame,
    inline_calls,
];

/// What tidies the code that remains.
pub const SYNTACTIC: &[Reduction] = &[
    remove_annotation_kinds,
    remove_annotations,
    replace_operands,
    remove_elements,
    remove_lines,
    remove_unreachable_entities,
    remove_comments,
];

/// What is tried on each function of a pair by itself.
pub const ONE_SIDED: &[Reduction] = &[
    remove_instructions,
    forward_stores,
    forward_operand::<0>,
    forward_operand::<1>,
    fold_to_successor::<0>,
    fold_to_successor::<1>,
    remove_annotations,
];

/// The items that a reduction could remove.
pub struct Plan<'a> {
    pub item_count: usize,
    /// The edits that remove the items in a range.
    pub create_edits: Box<dyn Fn(Range<usize>) -> Vec<Edit> + 'a>,
}

impl<'a> Plan<'a> {
    fn new<T: 'a>(items: Vec<T>, create_edits: impl Fn(&[T]) -> Vec<Edit> + 'a) -> Self {
        Self { item_count: items.len(), create_edits: Box::new(move |range| create_edits(&items[range])) }
    }

    /// A plan whose items are independent lists of edits. Those that would remove an anchor are left out.
    fn from_edits(subject: &Subject, items: impl IntoIterator<Item = Vec<Edit>>) -> Self {
        let is_usable = |edits: &Vec<Edit>| !edits.is_empty() && edits.iter().all(|it| !subject.has_anchor(it.span));
        Self::new(items.into_iter().filter(is_usable).collect(), <[_]>::concat)
    }

    /// A plan with an item for each group of instructions in `scope` for which `choose` returns a choice. `edit_function`
    /// gets all the chosen instructions of one function at once.
    fn from_instructions<T: Clone + 'a>(
        (subject, scope): (&'a Subject, Scope),
        mut choose: impl FnMut(InstLocation) -> Option<T>,
        edit_function: FunctionEdit<T>,
    ) -> Self {
        let groups = subject.list_groups(scope).into_iter();
        Self::new(groups.filter_map(|group| Some((choose(group[0])?, group))).collect(), move |items| {
            let mut by_function = std::collections::BTreeMap::<_, Vec<_>>::new();
            for (choice, group) in items {
                group.iter().for_each(|it| by_function.entry(it.function).or_default().push((it.inst, choice.clone())));
            }
            by_function.iter().flat_map(|(&function, chosen)| edit_function(subject, function, chosen)).collect()
        })
    }
}

/// The instructions of `function` that hold an anchor or are on the stack.
fn list_culprits(subject: &Subject, function: GlobalId) -> Vec<InstId> {
    let body = subject.get_body(function);
    let mut culprits: Vec<_> =
        subject.evidence.stack.iter().filter(|it| it.function == function).map(|it| it.inst).collect();
    if subject.has_anchor(body.span) {
        culprits.extend(body.inst_ids().filter(|&inst| subject.has_anchor(body[inst].span)));
    }
    culprits
}
