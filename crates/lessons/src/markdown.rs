//! The block structure of CommonMark, as far as a lesson needs it: top-level headings, fenced code and link definitions.

/// Consecutive lines of a Markdown text. The blocks of a text concatenate to it.
pub struct Block<'a> {
    pub kind: BlockKind<'a>,
    /// The lines, with their line endings.
    pub source: &'a str,
}

pub enum BlockKind<'a> {
    Heading(Heading<'a>),
    /// Fenced code, with its info string.
    Code {
        label: &'a str,
        is_closed: bool,
    },
    /// A link reference definition, `[label]: url`, with its label.
    LinkDefinition(&'a str),
    Text,
}

#[derive(Clone, Copy)]
pub struct Heading<'a> {
    /// From 1 to 6.
    pub level: usize,
    pub text: &'a str,
    /// Whether it is underlined, and not marked with `#`.
    pub is_setext: bool,
}

/// The blocks of `markdown`. A heading inside a list item or a block quote is text.
pub fn parse_blocks(markdown: &str) -> Vec<Block<'_>> {
    let (mut blocks, mut lines, mut end) = (Vec::<Block<'_>>::new(), markdown.split_inclusive('\n').peekable(), 0);
    // The column of the content of the open list item, and the offset and block index of the open paragraph.
    let (mut list_column, mut paragraph) = (None::<usize>, None::<(usize, usize)>);
    // Whether a line of plain text continues a list item or a block quote.
    let mut is_lazy = false;
    while let Some(line) = lines.next() {
        let (mut start, content, indent) = (end, line.trim(), get_indent(line));
        end += line.len();
        let is_nested = list_column.is_some_and(|column| indent >= column);
        let marker_width = get_list_marker_width(content).filter(|_| indent < 4 && !is_thematic_break(content));
        let (is_top_level, open_paragraph) = (!is_nested && indent < 4, paragraph.take());
        let fence = parse_fence(content[marker_width.unwrap_or(0)..].trim_start()).filter(|_| is_nested || indent < 4);
        let was_lazy = std::mem::take(&mut is_lazy);
        if !is_nested && !content.is_empty() {
            list_column = marker_width.map(|width| indent + width).or(list_column.filter(|_| was_lazy));
        }

        let kind = if let Some((fence, label)) = fence {
            list_column.take_if(|_| !is_nested && marker_width.is_none());
            // Code in a list item ends with the item.
            let is_inside = |line: &&str| line.trim().is_empty() || get_indent(line) >= list_column.unwrap_or(0);
            let mut is_closed = false;
            while !is_closed && let Some(line) = lines.next_if(is_inside) {
                end += line.len();
                is_closed = is_closing_fence(line, fence);
            }
            BlockKind::Code { label, is_closed: is_closed || list_column.is_some() }
        } else if let Some(heading) = parse_atx_heading(content).filter(|_| is_top_level) {
            list_column = None;
            BlockKind::Heading(heading)
        } else if let Some((first, level)) = open_paragraph.zip(get_underline_level(content).filter(|_| is_top_level)) {
            let text = markdown[first.0..start].trim();
            start = first.0;
            blocks.truncate(first.1);
            BlockKind::Heading(Heading { level, text, is_setext: true })
        } else if let Some(label) =
            parse_link_definition(content).filter(|_| is_top_level && open_paragraph.is_none() && !was_lazy)
        {
            BlockKind::LinkDefinition(label)
        } else {
            if !content.is_empty() && !is_thematic_break(content) {
                is_lazy = was_lazy || list_column.is_some() || content.starts_with('>');
                paragraph = open_paragraph.or((indent < 4).then_some((start, blocks.len()))).filter(|_| !is_lazy);
            }
            BlockKind::Text
        };
        blocks.push(Block { kind, source: &markdown[start..end] });
    }
    blocks
}

/// The fence and the info string of a `line` that opens fenced code in column 0.
pub fn parse_fence(line: &str) -> Option<(&str, &str)> {
    let mark = line.chars().next().filter(|mark| "`~".contains(*mark))?;
    let (fence, label) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (fence.len() >= 3 && !label.contains('`')).then_some((fence, label.trim()))
}

/// Whether `line` closes the code that `fence` opened.
pub fn is_closing_fence(line: &str, fence: &str) -> bool {
    line.trim().starts_with(fence) && line.trim().chars().all(|c| fence.contains(c))
}

/// The text of a heading without the optional run of `#` at its end.
pub fn strip_closing_hashes(text: &str) -> &str {
    let stripped = text.trim().trim_end_matches('#');
    if stripped.ends_with([' ', '\t']) { stripped.trim_end() } else { text.trim() }
}

/// The number of columns of white space at the start of `line`.
pub fn get_indent(line: &str) -> usize {
    let advance = |column: usize, byte| if byte == b'\t' { (column + 1).next_multiple_of(4) } else { column + 1 };
    line.bytes().take_while(|byte| b" \t".contains(byte)).fold(0, advance)
}

fn parse_atx_heading(content: &str) -> Option<Heading<'_>> {
    let text = content.trim_start_matches('#');
    let level = content.len() - text.len();
    let is_heading = (1..=6).contains(&level) && (text.is_empty() || text.starts_with([' ', '\t']));
    is_heading.then(|| Heading { level, text: strip_closing_hashes(text), is_setext: false })
}

fn get_underline_level(content: &str) -> Option<usize> {
    let is_run_of = |mark| !content.is_empty() && content.trim_matches(mark).is_empty();
    ['=', '-'].into_iter().position(is_run_of).map(|index| index + 1)
}

fn is_thematic_break(content: &str) -> bool {
    let is_run_of = |mark| content.matches(mark).count() >= 3 && content.trim_matches([mark, ' ']).is_empty();
    ['-', '*', '_'].into_iter().any(is_run_of)
}

/// The width of the bullet or number that starts a list item, with the space after it.
fn get_list_marker_width(content: &str) -> Option<usize> {
    let rest = content.trim_start_matches(|c: char| c.is_ascii_digit());
    let delimiters: &[char] = if rest.len() < content.len() { &['.', ')'] } else { &['-', '+', '*'] };
    Some(content.len() - rest.strip_prefix(delimiters)?.strip_prefix(' ')?.len())
}

fn parse_link_definition(content: &str) -> Option<&str> {
    let (label, target) = content.strip_prefix('[')?.split_once("]:")?;
    (!label.contains(['[', ']']) && !target.is_empty()).then_some(label)
}
