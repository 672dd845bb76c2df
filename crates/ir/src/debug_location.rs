//! The source position that an instruction's `!dbg` attachment gives.

use crate::{Body, Context, InstId, Md, MdId, MdKind, Opcode, Symbol};

/// How far a chain of scopes or inlined calls is followed. Invalid IR may have a cycle.
const MAX_DEPTH: usize = 1024;

fn get_string_field<'a>(ctx: &'a Context, node: MdId, name: &str) -> Option<&'a [u8]> {
    match ctx.metadata.field(node, name)? {
        Md::String(text) => Some(&ctx.symbols[text]),
        _ => None,
    }
}

/// A position in a source file. Both numbers count from 1, and are 0 if unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub struct LineColumn {
    pub line: u32,
    pub column: u32,
}

/// A `DILocation`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DebugLocation(MdId);

impl DebugLocation {
    /// The location that is attached to `inst`.
    pub fn of_inst(ctx: &Context, body: &Body, inst: InstId) -> Option<Self> {
        Self::of_node(ctx, ctx.metadata.attached(body[inst].attachments, Symbol::DBG)?)
    }

    /// The location of the source variable that a `#dbg_declare` places in the `alloca` `inst`.
    pub fn of_variable(ctx: &Context, body: &Body, inst: InstId) -> Option<Self> {
        let declares_inst = |&record: &InstId| {
            let wrapper = body.operands(record).first().and_then(|operand| operand.as_inst());
            body[record].op == Opcode::DbgDeclare && wrapper.is_some_and(|it| body.operands(it) == [inst.into()])
        };
        let record = (body[inst].op == Opcode::Alloca).then(|| body.inst_ids().find(declares_inst))??;
        Self::of_node(ctx, body.operands(record).last()?.as_metadata()?)
    }

    fn of_node(ctx: &Context, node: MdId) -> Option<Self> {
        (ctx.metadata[node].kind == MdKind::Location).then_some(Self(node))
    }

    /// Its line and column.
    pub fn get_position(self, ctx: &Context) -> LineColumn {
        let get_number = |name| if let Some(Md::Int(number)) = ctx.metadata.field(self.0, name) { number } else { 0 };
        LineColumn { line: get_number("line"), column: get_number("column") }
    }

    /// The `DIFile` of its scope.
    pub fn get_file(self, ctx: &Context) -> Option<MdId> {
        ctx.metadata.node_field(ctx.metadata.node_field(self.0, "scope")?, "file")
    }

    /// The `filename` of that file.
    pub fn get_file_name(self, ctx: &Context) -> Option<&[u8]> {
        get_string_field(ctx, self.get_file(ctx)?, "filename")
    }

    /// The content of that file, if the module embeds it.
    pub fn get_embedded_source(self, ctx: &Context) -> Option<&[u8]> {
        get_string_field(ctx, self.get_file(ctx)?, "source")
    }

    /// The `name` of the `DISubprogram` that its scope is in.
    pub fn get_function_name(self, ctx: &Context) -> Option<&[u8]> {
        let scopes = std::iter::successors(Some(self.0), |&node| ctx.metadata.node_field(node, "scope"));
        let subprogram = scopes.take(MAX_DEPTH).find(|&node| ctx.metadata[node].kind == MdKind::Subprogram)?;
        get_string_field(ctx, subprogram, "name")
    }

    /// This location, and then that of each call that it was inlined at, from the innermost.
    pub fn iter_inlined_at(self, ctx: &Context) -> impl Iterator<Item = Self> + '_ {
        let get_caller = |inner: &Self| Self::of_node(ctx, ctx.metadata.node_field(inner.0, "inlinedAt")?);
        std::iter::successors(Some(self), get_caller).take(MAX_DEPTH)
    }
}

/// The last component of a path in debug information, which may be of any operating system.
pub fn strip_directories(path: &[u8]) -> &[u8] {
    path.rsplit(|byte| b"/\\".contains(byte)).next().unwrap_or(path)
}
