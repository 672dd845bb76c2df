//! Source positions that are kept beside a module instead of in it.
//!
//! LLVM tracks a position through its passes only as debug information. So that is attached to the text that LLVM is given,
//! and extracted again from every module that it prints. No module on screen has it.

use std::fmt::Write;
use std::rc::Rc;

use phiddle_ir::{
    Attachment, Body, Context, DebugLocation, GlobalId, GlobalKind, InstId, LineColumn, List, Md, MdId, MdKind, Module,
    SecondaryMap, Symbol,
};
use phiddle_text::{Edit, Source, apply_edits};
use phiddle_transform::ReferencedGlobals;
use rustc_hash::FxHashMap;

/// The module flags that come with debug information.
const DEBUG_FLAGS: [&[u8]; 3] = [b"Debug Info Version", b"Dwarf Version", b"debug-info-assignment-tracking"];

/// The position in one source file of each instruction of a module.
#[derive(Clone, Default)]
pub struct LineTable {
    functions: FxHashMap<GlobalId, SecondaryMap<InstId, LineColumn>>,
}

impl LineTable {
    /// The table that has `get_position` of each instruction of `module`, which is called in the order of the text.
    pub fn new(module: &Module, mut get_position: impl FnMut(GlobalId, &Body, InstId) -> Option<LineColumn>) -> Self {
        let functions = module.bodies().map(|(function, body)| {
            let mut positions = body.inst_map();
            body.inst_ids().for_each(|inst| positions[inst] = get_position(function, body, inst).unwrap_or_default());
            (function, positions)
        });
        Self { functions: functions.collect() }
    }

    /// The table of `module` that [`LineTable::format`] wrote as `text`.
    pub fn parse(text: &str, module: &Module) -> Self {
        let mut words = text.split(' ');
        Self::new(module, |_, _, _| {
            let (line, column) = words.next()?.split_once(':')?;
            Some(LineColumn { line: line.parse().ok()?, column: column.parse::<u16>().ok()?.into() })
        })
    }

    /// `LINE:COLUMN` for each instruction of `module`, joined by spaces.
    pub fn format(&self, module: &Module) -> String {
        let mut text = String::new();
        for (function, body) in module.bodies() {
            for inst in body.inst_ids() {
                let LineColumn { line, column } = self.get_position(function, body, inst).unwrap_or_default();
                _ = write!(text, "{line}:{column} ");
            }
        }
        text.pop();
        text
    }

    /// The position of `inst`, or of the instruction that one of Phiddle's passes made it from.
    pub fn get_position(&self, function: GlobalId, body: &Body, inst: InstId) -> Option<LineColumn> {
        let positions = self.functions.get(&function)?;
        std::iter::successors(Some(inst), |&inst| body.origin(inst)).map(|inst| positions[inst]).find(|it| it.line > 0)
    }

    /// Moves the positions of `function` from the handles of `old` to those of `new`, which has the same instructions.
    pub fn remap_function(&mut self, function: GlobalId, old: &Body, new: &Body) {
        if let Some(positions) = self.functions.get_mut(&function) {
            let old_positions = std::mem::replace(positions, new.inst_map());
            old.inst_ids().zip(new.inst_ids()).for_each(|(old, new)| positions[new] = old_positions[old]);
        }
    }

    /// `text`, which is `module` as printed, with this table as its debug information. `module` must have none.
    pub(crate) fn attach(&self, module: &Module, text: String, file_name: &str) -> Vec<u8> {
        let printed = Source::new(text.into_bytes());
        let numbers = printed.module().info.metadata.iter().map(|&node| u64::from(printed.ctx.metadata[node].number));
        let first = numbers.max().map_or(0, |last| last + 1);
        let [unit, file, ty, flag] = [0, 1, 2, 3].map(|index| first + index);
        let mut nodes = format!(
            "!llvm.dbg.cu = !{{!{unit}}}\n\
             !{unit} = distinct !DICompileUnit(language: DW_LANG_C11, file: !{file}, emissionKind: LineTablesOnly)\n\
             !{file} = !DIFile(filename: \"{file_name}\", directory: \"\")\n\
             !{ty} = !DISubroutineType(types: !{{}})\n"
        );
        if !has_debug_version(&printed) {
            _ = writeln!(
                nodes,
                "!llvm.module.flags = !{{!{flag}}}\n!{flag} = !{{i32 2, !\"Debug Info Version\", i32 3}}"
            );
        }
        let mut edits = Vec::new();
        for (((function, body), (_, copy)), scope) in module.bodies().zip(printed.module().bodies()).zip(flag + 1..) {
            _ = writeln!(
                nodes,
                "!{scope} = distinct !DISubprogram(file: !{file}, type: !{ty}, spFlags: DISPFlagDefinition, unit: !{unit})"
            );
            let head = &printed.text()[copy.span.range()];
            let brace = head.windows(2).position(|pair| pair == b"{\n").unwrap_or_default();
            edits.push(Edit::insert(copy.span.start + brace as u32, format!("!dbg !{scope} ")));
            for (inst, printed_inst) in body.inst_ids().zip(copy.inst_ids()) {
                // A call that may be inlined must have a location.
                let position =
                    self.get_position(function, body, inst).or(body.call(inst).map(|_| LineColumn::default()));
                edits.extend(position.map(|LineColumn { line, column }| {
                    let location = format!(", !dbg !DILocation(line: {line}, column: {column}, scope: !{scope})");
                    Edit::insert(copy[printed_inst].span.end, location)
                }));
            }
        }
        edits.push(Edit::insert(printed.text().len() as u32, nodes));
        apply_edits(printed.text(), &edits)
    }

    /// Removes the line tables from `module`, which must be the only user of its metadata nodes, and returns the positions
    /// that they give in `file_name`.
    pub(crate) fn extract(ctx: &mut Context, module: &mut Module, file_name: &str) -> Self {
        let mut table = Self::new(module, |_, body, inst| {
            let mut locations = DebugLocation::of_inst(ctx, body, inst)?.iter_inlined_at(ctx);
            Some(
                locations
                    .find(|it| it.get_file_name(ctx).map(phiddle_ir::strip_directories) == Some(file_name.as_bytes()))?
                    .get_position(ctx),
            )
        });
        // An `alloca` has no location, but the start of its lifetime has that of its declaration.
        for (function, body) in module.bodies() {
            let positions = table.functions.entry(function).or_default();
            for marker in body.inst_ids().filter(|&inst| body.is_lifetime_marker(ctx, inst)) {
                let variable = body.call(marker).and_then(|call| call.args.last()?.as_inst());
                if let Some(variable) = variable.filter(|&variable| positions[variable].line == 0) {
                    positions[variable] = positions[marker];
                }
            }
        }
        let loop_kind = ctx.symbols.intern(b"llvm.loop");
        for global in module.globals_mut() {
            global.attachments = ctx.metadata.filtered(global.attachments, |kind| kind != Symbol::DBG);
            if let GlobalKind::Function(phiddle_ir::Function { body: Some(body), .. }) = &mut global.kind {
                for inst in Rc::make_mut(body).insts.values_mut().filter(|inst| !inst.attachments.is_empty()) {
                    inst.attachments = remove_locations(ctx, inst.attachments, loop_kind);
                }
            }
        }
        let info = Rc::make_mut(&mut module.info);
        for named in &mut info.named_metadata {
            match &ctx.symbols[named.name] {
                b"llvm.dbg.cu" => named.nodes.clear(),
                b"llvm.module.flags" => named.nodes.retain(|&flag| !DEBUG_FLAGS.contains(&get_flag_name(ctx, flag))),
                _ => {}
            }
        }
        info.named_metadata.retain(|named| !named.nodes.is_empty());
        remove_unused_nodes(ctx, module);
        table
    }
}

fn get_flag_name(ctx: &Context, flag: MdId) -> &[u8] {
    if let Some(Md::String(name)) = ctx.metadata.elements(flag).nth(1) { &ctx.symbols[name] } else { b"" }
}

fn has_debug_version(source: &Source) -> bool {
    let mut nodes = source.module().info.named_metadata.iter().flat_map(|named| &named.nodes);
    nodes.any(|&flag| get_flag_name(&source.ctx, flag) == DEBUG_FLAGS[0])
}

/// `attachments` without `!dbg`, and with no location in the loop's node. A node that had nothing else is detached.
fn remove_locations(ctx: &mut Context, attachments: List<Attachment>, loop_kind: Symbol) -> List<Attachment> {
    let mut is_loop_empty = false;
    if let Some(node) = ctx.metadata.attached(attachments, loop_kind) {
        let is_location = |value| matches!(value, Md::Node(inner) if ctx.metadata[inner].kind == MdKind::Location);
        let fields: Vec<_> = ctx.metadata.fields(node).iter().copied().filter(|it| !is_location(it.value())).collect();
        ctx.metadata.nodes[node].fields = ctx.metadata.add_fields(&fields);
        is_loop_empty = fields.len() <= 1;
    }
    ctx.metadata.filtered(attachments, |kind| kind != Symbol::DBG && !(is_loop_empty && kind == loop_kind))
}

/// Drops the numbered nodes that nothing refers to, and numbers the others from 0.
fn remove_unused_nodes(ctx: &mut Context, module: &mut Module) {
    let mut referenced = ReferencedGlobals::of_nodes(ctx, module, &[]);
    module.globals().for_each(|(id, _)| referenced.follow(id));
    let used = referenced.nodes;
    let nodes = &mut Rc::make_mut(&mut module.info).metadata;
    nodes.retain(|&node| used.contains(node));
    nodes.iter().zip(0..).for_each(|(&node, number)| ctx.metadata.nodes[node].number = number);
}
