//! Writes the counts of a run into the text as `!prof`, and leaves all else as it is written.

use phiddle_ir::{Opcode, Span};
use phiddle_text::{Edit, Lexer, Source, Tok};

use crate::Interpreter;

/// The edits that give each branch that ran its weights. The interpreter ran this source's module.
pub fn profile_edits(source: &Source, interpreter: &Interpreter) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (function, body) in source.module().bodies() {
        for edges in interpreter.edges(function).chunk_by(|a, b| a.from == b.from).filter(|edges| edges.len() > 1) {
            let most = edges.iter().map(|edge| edge.count).max().unwrap_or(0);
            let branch = body
                .terminator(edges[0].from)
                .filter(|&inst| most > 0 && matches!(body[inst].op, Opcode::Br | Opcode::Switch | Opcode::IndirectBr));
            let Some(span) = branch.map(|inst| source.body_span(function, body[inst].span)) else { continue };
            let scale = most / i32::MAX as u64 + 1;
            edits.push(weights_edit(source, span, edges.iter().map(|edge| edge.count.div_ceil(scale))));
        }
    }
    edits
}

/// The edit that gives the branch at `span` these weights, in the place of any that it has.
pub fn weights_edit(source: &Source, span: Span, weights: impl Iterator<Item = u64>) -> Edit {
    let weights: String = weights.map(|weight| format!(", i32 {weight}")).collect();
    let node = format!("!{{!\"branch_weights\"{weights}}}");
    match old_node(source.text(), span) {
        Some(old) => Edit::new(old, node),
        None => Edit::insert(span.end, format!(", !prof {node}")),
    }
}

/// The node after the last `!prof` of an instruction.
fn old_node(text: &[u8], inst: Span) -> Option<Span> {
    let tokens: Vec<_> = Lexer::at(&text[..inst.end as usize], inst.start).collect();
    let node = &tokens[tokens.iter().rposition(|token| &text[token.span.range()] == b"!prof")? + 1..];
    let end = node
        .windows(2)
        .position(|pair| pair[0].kind == Tok::Comma && pair[1].kind == Tok::MdName)
        .unwrap_or(node.len());
    Some(node.first()?.span.to(node.get(end.checked_sub(1)?)?.span))
}
