//! Which steps of a long pipeline are listed.

use std::ops::Range;

use phiddle_protocol::{Pass, Preset, Step, StepState};

/// A row of the list of steps.
#[derive(Debug, PartialEq)]
pub enum StepRow {
    /// The step with this index, and whether it belongs to the preset above it.
    Step(usize, bool),
    /// The heading of `steps`, which are those of the preset at `preset_index`.
    Preset { preset_index: usize, steps: Range<usize>, is_expanded: bool },
    /// The heading of `steps`, which are those of LLVM's pipeline at `pass_index`.
    Pipeline { pass_index: usize, steps: Range<usize>, is_expanded: bool },
}

/// What the user has chosen to see.
#[derive(Clone, Default, PartialEq)]
pub struct StepFilter {
    /// Part of a pass's name. A match is listed even if it is unchanged or folded.
    pub search: String,
    pub shows_unchanged: bool,
    /// The first steps of the presets that the user has folded or expanded, against their default.
    pub toggled_presets: Vec<usize>,
}

/// Whether the step at `index` is one of several that an entry of the pipeline has.
pub fn is_member(steps: &[Step], index: usize) -> bool {
    let get_pass_index = |index: usize| steps.get(index)?.pass_index;
    get_pass_index(index).is_some()
        && [index.wrapping_sub(1), index + 1].map(get_pass_index).contains(&get_pass_index(index))
}

/// Lists the rows for `steps`, of which `current` is on screen. A preset is folded unless it is the whole pipeline or has
/// the current step.
pub fn list_step_rows(
    steps: &[Step],
    passes: &[Pass],
    presets: &[Preset],
    current: usize,
    filter: &StepFilter,
) -> Vec<StepRow> {
    let search = filter.search.trim().to_ascii_lowercase();
    if !search.is_empty() {
        let is_match = |&index: &usize| index == 0 || steps[index].name.to_ascii_lowercase().contains(&search);
        return (0..steps.len()).filter(is_match).map(|index| StepRow::Step(index, false)).collect();
    }
    // The last pass is the one that was just added.
    let is_listed = |&index: &usize| {
        filter.shows_unchanged
            || steps[index].state != StepState::Unchanged
            || index == current
            || steps[index].has_remarks
            || steps[index].pass_index.map_or(index, |pass_index| pass_index as usize + 1) == passes.len()
                && !is_member(steps, index)
    };
    let (mut rows, mut index) = (Vec::new(), 0);
    while index < steps.len() {
        let first_pass = steps[index].pass_index.map(|pass_index| pass_index as usize).or(index.checked_sub(1));
        if let Some(pass_index) = first_pass.filter(|_| is_member(steps, index)) {
            let members = index
                ..index + steps[index..].iter().take_while(|step| step.pass_index == steps[index].pass_index).count();
            let is_expanded = !filter.toggled_presets.contains(&index);
            rows.push(StepRow::Pipeline { pass_index, steps: members.clone(), is_expanded });
            let is_visible = |member: &usize| is_expanded && is_listed(member) || *member == current;
            rows.extend(members.clone().filter(is_visible).map(|member| StepRow::Step(member, true)));
            index = members.end;
            continue;
        }
        let rest = first_pass.and_then(|first| passes.get(first..)).unwrap_or_default();
        let matches = presets.iter().enumerate().filter(|(_, preset)| {
            let names = preset.passes.iter().zip(rest).filter(|(own, listed)| own.name == listed.name);
            preset.passes.len() > 2 && names.count() == preset.passes.len()
        });
        let Some((preset_index, preset)) = matches.max_by_key(|(_, preset)| preset.passes.len()) else {
            rows.extend(Some(index).filter(is_listed).map(|index| StepRow::Step(index, false)));
            index += 1;
            continue;
        };
        let members = index..steps.len().min(index + preset.passes.len());
        let has_failure = steps[members.clone()].iter().any(|step| step.state == StepState::Failed);
        let is_default_expanded = preset.passes.len() == passes.len() || has_failure;
        let is_expanded = is_default_expanded != filter.toggled_presets.contains(&index);
        rows.push(StepRow::Preset { preset_index, steps: members.clone(), is_expanded });
        let is_visible = |member: &usize| is_expanded && is_listed(member) || *member == current;
        rows.extend(members.clone().filter(is_visible).map(|member| StepRow::Step(member, true)));
        index = members.end;
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Formats the rows of `pipeline`, in which a capital is a pass that changed the function, and `b c d` is a preset.
    fn format_rows(pipeline: &str, current: usize, filter: &StepFilter) -> String {
        let create_step = |name: &str| {
            let state = if name == name.to_lowercase() { StepState::Unchanged } else { StepState::Changed };
            Step::new(&name.to_lowercase(), state, String::new())
        };
        let steps: Vec<_> = ["INPUT"].into_iter().chain(pipeline.split(' ')).map(create_step).collect();
        let passes: Vec<_> = steps[1..].iter().map(|step| Pass::named(&step.name)).collect();
        let preset =
            Preset { title: String::new(), summary: String::new(), passes: ["b", "c", "d"].map(Pass::named).into() };
        let format_row = |row| match row {
            StepRow::Step(index, _) => steps[index].name.clone(),
            StepRow::Preset { steps, .. } | StepRow::Pipeline { steps, .. } => format!("{steps:?}"),
        };
        list_step_rows(&steps, &passes, &[preset], current, filter)
            .into_iter()
            .map(format_row)
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn unchanged_steps_are_hidden_but_for_the_current_and_the_last() {
        let filter = StepFilter::default();
        assert_eq!(format_rows("x Y z w", 0, &filter), "input y w");
        assert_eq!(format_rows("x Y z w", 3, &filter), "input y z w");
        assert_eq!(format_rows("x Y z w", 0, &StepFilter { shows_unchanged: true, ..filter }), "input x y z w");
    }

    #[test]
    fn a_preset_is_folded_unless_it_is_the_whole_pipeline() {
        let filter = StepFilter::default();
        assert_eq!(format_rows("A B c D E", 0, &filter), "input a 2..5 e");
        assert_eq!(format_rows("A B c D E", 4, &filter), "input a 2..5 d e");
        assert_eq!(format_rows("B c D", 0, &filter), "input 1..4 b d");
        assert_eq!(
            format_rows("A B c D E", 0, &StepFilter { toggled_presets: vec![2], ..filter }),
            "input a 2..5 b d e"
        );
    }

    #[test]
    fn the_steps_of_an_llvm_pipeline_stand_under_its_heading() {
        let create_step = |(pass_index, has_remarks)| Step {
            pass_index,
            has_remarks,
            ..Step::new("", StepState::Unchanged, String::new())
        };
        let steps =
            [(None, false), (Some(0), false), (Some(0), true), (Some(0), false), (Some(1), false)].map(create_step);
        let rows = list_step_rows(&steps, &["default<O2>", "dce"].map(Pass::named), &[], 0, &StepFilter::default());
        let heading = StepRow::Pipeline { pass_index: 0, steps: 1..4, is_expanded: true };
        assert_eq!(rows, [StepRow::Step(0, false), heading, StepRow::Step(2, true), StepRow::Step(4, false)]);
    }

    #[test]
    fn a_search_finds_unchanged_and_folded_steps() {
        assert_eq!(
            format_rows("A B c D E", 0, &StepFilter { search: " C".into(), ..StepFilter::default() }),
            "input c"
        );
    }
}
