//! Rewrites Markdown so that [`read`](super::read), which sees only markers in column 0, cuts it as its author means.
//!
//! Each rewrite keeps the number of lines, since error messages give line numbers.

use super::hints::parse_hint_heading;
use super::markdown::{Block, BlockKind, get_indent, parse_blocks};

/// Spells the title as `# Title`. In a lesson without a `## ` line whose underlined sections have several `llvm start`
/// blocks, spells those headings as `## Step`; as one step, it would lose all but the last of these blocks.
pub fn normalize_headings(markdown: &str) -> String {
    let blocks = parse_blocks(markdown);
    let is_underlined_section = |block: &Block<'_>| matches!(block.kind, BlockKind::Heading(heading) if heading.level == 2 && heading.is_setext);
    let has_start = |section: &&[Block<'_>]| section.iter().any(|block| has_label(block, "llvm start"));
    let has_underlined_steps = !markdown.lines().any(|line| line.starts_with("## "))
        && blocks.split(is_underlined_section).filter(has_start).count() > 1;
    let title_index = find_title(&blocks);
    let mut output = String::new();
    for (index, block) in blocks.iter().enumerate() {
        let is_step = has_underlined_steps && is_underlined_section(block);
        match block.kind {
            BlockKind::Heading(heading)
                if title_index == Some(index) || is_step && parse_hint_heading(heading.text).is_none() =>
            {
                let text = Vec::from_iter(heading.text.lines().map(str::trim)).join(" ");
                let line_endings = "\n".repeat(block.source.matches('\n').count());
                output += &format!("{} {text}{line_endings}", "#".repeat(heading.level));
            }
            _ => output += block.source,
        }
    }
    output
}

/// Indents what the notes of the exercise form must not have in column 0, which changes nothing in CommonMark. So a
/// `## ` heading starts a step only after a block `llvm start` or `goals` of the notes' own.
pub fn escape_notes(notes: &str) -> Result<String, String> {
    let blocks = parse_blocks(notes);
    let title_index = find_title(&blocks);
    let is_step_block = |block: &Block<'_>| has_label(block, "llvm start") || has_label(block, "goals");
    // In notes that are a lesson of several steps, the first heading is the title of the first step.
    let (mut can_start_step, mut output) = (blocks.iter().any(is_step_block), String::new());
    for (index, block) in blocks.iter().enumerate() {
        let indent = match block.kind {
            BlockKind::Code { is_closed: false, .. } => {
                return Err("the notes open a block of code that is never closed".into());
            }
            BlockKind::Code { .. } => get_indent(block.source),
            BlockKind::Heading(heading) if heading.is_setext || title_index == Some(index) => 0,
            BlockKind::Heading(heading) => {
                let is_step = heading.level == 2 && parse_hint_heading(heading.text).is_none();
                usize::from(!(is_step && std::mem::take(&mut can_start_step)))
            }
            BlockKind::LinkDefinition(_) | BlockKind::Text => 0,
        };
        can_start_step |= is_step_block(block);
        for line in block.source.split_inclusive('\n') {
            output.extend(std::iter::repeat_n(' ', if get_indent(line) == 0 { indent.min(3) } else { 0 }));
            output += line;
        }
    }
    Ok(output)
}

/// Gives the first step of `notes` a heading after the title, unless it has one. Without one, the next `## ` heading
/// would name that step instead of starting another.
pub fn insert_first_step_heading(notes: &str) -> String {
    let blocks = parse_blocks(notes);
    let title_index = find_title(&blocks);
    let start = (0..blocks.len()).find(|&index| title_index != Some(index) && !blocks[index].source.trim().is_empty());
    let has_heading = start.is_some_and(|index| match blocks[index].kind {
        BlockKind::Heading(heading) => {
            blocks[index].source.starts_with("## ") && parse_hint_heading(heading.text).is_none()
        }
        _ => false,
    });
    if has_heading || blocks.iter().any(|block| has_label(block, "llvm start") || has_label(block, "goals")) {
        return notes.to_owned();
    }
    let (head, tail) = notes.split_at(blocks[..start.unwrap_or(blocks.len())].iter().map(|it| it.source.len()).sum());
    format!("{}\n\n## Step 1\n\n{tail}", head.trim_end()).trim_start().to_owned()
}

/// The index of the first heading of level 1 that does not start a hint.
fn find_title(blocks: &[Block<'_>]) -> Option<usize> {
    blocks.iter().position(|block| match block.kind {
        BlockKind::Heading(heading) => heading.level == 1 && parse_hint_heading(heading.text).is_none(),
        _ => false,
    })
}

/// Whether `block` is fenced code in column 0 with the info string `expected`.
fn has_label(block: &Block<'_>, expected: &str) -> bool {
    matches!(block.kind, BlockKind::Code { label, .. } if label == expected) && block.source.starts_with(['`', '~'])
}
