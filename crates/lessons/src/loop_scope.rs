//! The blocks that a goal with `in loops` or `in loop %header` counts in.

use phiddle_analysis::{Cfg, Dominators, Loops};
use phiddle_ir::{BlockId, Body, Context, Module};
use phiddle_text::Printer;

/// The blocks of every natural loop of `module`, or with `header` those of each loop whose header has that name.
pub fn list_loop_blocks<'a>(ctx: &Context, module: &'a Module, header: Option<&str>) -> Vec<(&'a Body, BlockId)> {
    let mut blocks = Vec::new();
    for (function, body) in module.bodies() {
        let body: &Body = body;
        let cfg = Cfg::new(body);
        let loops = Loops::new(&cfg, &Dominators::new(&cfg));
        let mut printer = Printer::new(ctx, module);
        printer.enter(function, body);
        let mut headers = body.layout.iter().copied().filter(|&block| loops.is_header(block));
        let named_header = header.map(|name| headers.find(|&block| printer.value_text(block.into()) == name));
        let is_in_scope = |&&block: &&BlockId| match named_header {
            Some(found) => found.is_some_and(|header| loops.contains(header, block)),
            None => loops.depth(block) > 0,
        };
        blocks.extend(body.layout.iter().filter(is_in_scope).map(|&block| (body, block)));
    }
    blocks
}

/// The scope of `header` as the end of a sentence.
pub fn describe_scope(header: Option<&str>) -> String {
    header.map_or("inside loops".to_owned(), |name| format!("inside the loop with the header `{name}`"))
}
