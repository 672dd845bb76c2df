//! Debug information as a whole.
//!
//! If any of it breaks a rule, LLVM warns, drops it all and accepts the module, so such a mistake is a warning. What LLVM
//! cannot drop is a node that other metadata leads to, so there it is an error.

use phiddle_ir::{Context, Global, GlobalKind, InstId, Md, MdId, MdKind, Module, Opcode, Span, Symbol};
use phiddle_text::Code;
use phiddle_text::typing::{RuleResult, RuleViolation};
use rustc_hash::{FxHashMap, FxHashSet};

use super::debug_fields::DebugNode;
use super::{Memo, NodeResult, Nodes, expression};
use crate::function::{FunctionContext, FunctionDiagnostics};

/// The nodes of the named metadata `name`.
pub(crate) fn list_named<'a>(ctx: &'a Context, module: &'a Module, name: &'a str) -> impl Iterator<Item = MdId> {
    let is_named = move |named: &&phiddle_ir::NamedMetadata| ctx.symbols[named.name] == *name.as_bytes();
    module.info.named_metadata.iter().filter(is_named).flat_map(|named| named.nodes.iter().copied())
}

/// Whether the module has the flag without which LLVM drops debug information unread.
fn has_current_version(nodes: Nodes<'_>, module: &Module) -> bool {
    list_named(nodes.0, module, "llvm.module.flags").any(|flag| {
        matches!(nodes.list(flag)[..], [_, key, value] if nodes.string(key) == Some(b"Debug Info Version") && nodes.int(value) == Some(3))
    })
}

fn check_node(nodes: Nodes<'_>, module: &Module, id: MdId) -> RuleResult {
    if !phiddle_ir::require_full_build() {
        return Ok(());
    }
    DebugNode { nodes, id }.check()?;
    let is_listed =
        || list_named(nodes.0, module, "llvm.dbg.cu").any(|unit| unit == id) && has_current_version(nodes, module);
    ensure!(
        nodes.0.metadata[id].kind != MdKind::CompileUnit || is_listed(),
        DebugInfo,
        "a compile unit must be in `!llvm.dbg.cu`, in a module with a `Debug Info Version` of 3"
    );
    Ok(())
}

/// Checks `root` and all that it leads to. `allows_locations` says whether a tuple among those may hold a `!DILocation`.
pub(crate) fn check_reachable(
    nodes: Nodes<'_>,
    module: &Module,
    root: MdId,
    allows_locations: bool,
    memo: &mut Memo,
) -> NodeResult {
    let (metadata, mut stack, mut entered) = (&nodes.0.metadata, vec![root], Vec::new());
    let check = |node: MdId| {
        let is_location = |element| nodes.node(element).is_some_and(|inner| metadata[inner].kind == MdKind::Location);
        ensure!(
            allows_locations || !metadata.elements(node).any(is_location),
            DebugInfo,
            "this node cannot hold a `!DILocation`"
        );
        if metadata[node].kind == MdKind::Tuple {
            super::profile::check_loop_hint(nodes, node)
        } else {
            check_node(nodes, module, node)
        }
    };
    while let Some(node) = stack.pop() {
        if !memo.reached.insert(node) {
            continue;
        }
        entered.push(node);
        stack.extend(metadata.elements(node).filter_map(|element| nodes.node(element)));
        if nodes.is_whole(node)
            && let Err(violation) = check(node)
        {
            // Whoever else leads here must find the same.
            for node in entered {
                memo.reached.remove(node);
            }
            return Err((nodes.span(node), violation));
        }
    }
    Ok(())
}

/// What makes LLVM drop the debug information, outside function bodies: at most one mistake, since one is enough.
pub(crate) fn check_module_debug_info(ctx: &Context, module: &Module) -> Result<(), (Span, Box<RuleViolation>)> {
    let (nodes, metadata) = (Nodes(ctx), &ctx.metadata);
    let mut lists = module.info.named_metadata.iter().filter(|named| ctx.symbols[named.name].starts_with(b"llvm.dbg."));
    if !has_current_version(nodes, module) {
        let has_attachment = |global: &&Global| metadata.attached(global.attachments, Symbol::DBG).is_some();
        let first = lists.next().map(|named| named.span);
        let span =
            first.or_else(|| module.globals().map(|global| global.1).find(has_attachment).map(|it| it.name_span));
        let require_none = || {
            ensure!(span.is_none(), DebugInfo, "the module has no `Debug Info Version` flag of 3"; "Add `!{i32 2, !\"Debug Info Version\", i32 3}` to `!llvm.module.flags`.");
            Ok(())
        };
        return require_none().map_err(|violation| (span.unwrap_or_default(), violation));
    }
    if !phiddle_ir::require_full_build() {
        return Ok(());
    }
    lists.try_for_each(|named| {
        let is_unit =
            |&node: &MdId| matches!(metadata[node].kind, MdKind::CompileUnit | MdKind::Missing | MdKind::Invalid);
        let check = || {
            ensure!(
                ctx.symbols[named.name] == *b"llvm.dbg.cu" && named.nodes.iter().all(is_unit),
                DebugInfo,
                "the only list in `llvm.dbg` is `!llvm.dbg.cu`, of compile units"
            );
            Ok(())
        };
        check().map_err(|violation| (named.span, violation))
    })?;
    let mut subprograms = FxHashSet::default();
    for (_, global) in module.globals() {
        check_global_attachments(ctx, global, &mut subprograms).map_err(|violation| (global.name_span, violation))?;
    }
    let (mut pending, mut previous_references) = (Vec::new(), None);
    for &numbered in &module.info.metadata {
        // Most nodes are locations. Their rules concern only these two fields, which neighbours mostly share.
        if metadata[numbered].kind == MdKind::Location {
            let references = Some([metadata.field(numbered, "scope"), metadata.field(numbered, "inlinedAt")]);
            if std::mem::replace(&mut previous_references, references) == references {
                continue;
            }
        }
        pending.push(numbered);
        while let Some(node) = pending.pop() {
            let mut is_whole = metadata[node].kind > MdKind::Invalid;
            for inner in metadata.elements(node).filter_map(|element| nodes.node(element)) {
                is_whole &= metadata[inner].kind > MdKind::Invalid;
                pending.extend((!metadata[inner].numbered).then_some(inner));
            }
            if is_whole && metadata[node].kind > MdKind::Tuple {
                check_node(nodes, module, node)
                    .map_err(|violation| (nodes.span(numbered).unwrap_or_default(), violation))?;
            }
        }
    }
    Ok(())
}

fn check_global_attachments(ctx: &Context, global: &Global, subprograms: &mut FxHashSet<MdId>) -> RuleResult {
    let attached =
        ctx.metadata.attachments(global.attachments).iter().filter(|attachment| attachment.kind == Symbol::DBG);
    for (index, id) in attached.map(|it| it.node).filter(|&id| ctx.metadata[id].kind > MdKind::Invalid).enumerate() {
        let node = &ctx.metadata[id];
        match &global.kind {
            GlobalKind::Variable(_) => {
                ensure!(
                    node.kind == MdKind::GlobalVariableExpression,
                    DebugInfo,
                    "a variable's `!dbg` is a `!DIGlobalVariableExpression`"
                );
            }
            GlobalKind::Function(function) if function.body.is_some() => ensure!(
                index == 0 && node.kind == MdKind::Subprogram && node.distinct && subprograms.insert(id),
                DebugInfo,
                "a definition has one `!dbg`: a `distinct !DISubprogram` that no other function has"
            ),
            _ => ensure!(!node.distinct, DebugInfo, "a declaration's `!dbg` cannot be `distinct`"),
        }
    }
    Ok(())
}

/// What is known about the debug information of the function being checked.
struct FunctionDebugInfo<'a> {
    scope: &'a FunctionContext<'a>,
    subprogram: Option<DebugNode<'a>>,
    /// The variable that describes each parameter.
    arguments: FxHashMap<u64, MdId>,
}

/// Warns about the first instruction of a function that makes LLVM drop the debug information.
#[inline(never)]
pub(crate) fn check_function_debug_info(
    scope: &FunctionContext<'_>,
    memo: &mut Memo,
    report: &mut FunctionDiagnostics,
) {
    let (ctx, nodes) = (scope.ctx, Nodes(scope.ctx));
    if !*memo.has_debug_info.get_or_insert_with(|| has_current_version(nodes, scope.module))
        || !phiddle_ir::require_full_build()
    {
        return;
    }
    let subprogram = ctx.metadata.attached(scope.global.attachments, Symbol::DBG).map(|id| DebugNode { nodes, id });
    let mut function = FunctionDebugInfo {
        scope,
        subprogram: subprogram.filter(|it| it.get_kind() == MdKind::Subprogram),
        arguments: Default::default(),
    };
    for inst in scope.body.inst_ids().filter(|&inst| !scope.body[inst].is_broken()) {
        if let Err(violation) = function.check_inst(inst, memo) {
            scope
                .emit(Code::DroppedDebugInfo, inst, scope.span(inst), format_warning(&violation), report)
                .help(violation.help);
            return;
        }
    }
}

/// The message of the warning about `violation`.
pub(crate) fn format_warning(violation: &RuleViolation) -> String {
    format!("LLVM drops all debug information: {}", violation.message)
}

impl<'a> FunctionDebugInfo<'a> {
    /// The node `id`, which must be of `kind`; nothing if it could not be read. One that is written inline is checked.
    #[inline(always)]
    fn require_node(&self, id: Option<MdId>, kind: MdKind) -> Result<Option<DebugNode<'a>>, Box<RuleViolation>> {
        let (nodes, metadata) = (Nodes(self.scope.ctx), &self.scope.ctx.metadata);
        match id {
            Some(id) if metadata[id].numbered && metadata[id].kind == kind => Ok(Some(DebugNode { nodes, id })),
            _ => self.require_unchecked_node(id, kind),
        }
    }

    #[inline(never)]
    fn require_unchecked_node(
        &self,
        id: Option<MdId>,
        kind: MdKind,
    ) -> Result<Option<DebugNode<'a>>, Box<RuleViolation>> {
        let (nodes, metadata) = (Nodes(self.scope.ctx), &self.scope.ctx.metadata);
        if id.is_some_and(|id| metadata[id].kind <= MdKind::Invalid) {
            return Ok(None);
        }
        let node = id.map(|id| DebugNode { nodes, id }).filter(|node| node.get_kind() == kind);
        ensure!(node.is_some(), DebugInfo, "this needs a `!{kind}` where it has other metadata, or none");
        node.filter(|node| !metadata[node.id].numbered && nodes.is_whole(node.id)).map_or(Ok(()), DebugNode::check)?;
        Ok(node)
    }

    fn check_inst(&mut self, id: InstId, memo: &mut Memo) -> RuleResult {
        let (ctx, body) = (self.scope.ctx, self.scope.body);
        let (inst, attached) = (&body[id], ctx.metadata.attached(body[id].attachments, Symbol::DBG));
        if inst.op.is_debug_record() {
            let operands = body.operands(id);
            return self.check_record(operands, operands.last().and_then(|last| last.as_metadata()));
        }
        if let Some(call) = body.call(id) {
            if matches!(
                ctx.intrinsic_name(call.callee),
                Some(b"dbg.value" | b"dbg.declare" | b"dbg.assign" | b"dbg.label")
            ) {
                let is_current = call.args.iter().all(|argument| argument.as_const().is_none()) && call.args.len() != 2;
                return if is_current { self.check_record(call.args, attached) } else { Ok(()) };
            }
            let is_inlinable = || {
                let callee = ctx.as_global(call.callee).and_then(|callee| self.scope.module.global(callee));
                callee.is_some_and(|callee| {
                    callee.ty == call.site.ty
                        && callee.body().is_some()
                        && !callee.linkage.is_interposable()
                        && ctx.metadata.attached(callee.attachments, Symbol::DBG).is_some()
                })
            };
            ensure!(
                attached.is_some() || self.subprogram.is_none() || !is_inlinable(),
                DebugInfo,
                "this call could be inlined, and both functions have debug information, so it needs a `!dbg` location"
            );
        }
        for attachment in ctx
            .metadata
            .attachments(inst.attachments)
            .iter()
            .filter(|it| it.kind != Symbol::DBG && ctx.symbols[it.kind] == *b"DIAssignID")
        {
            let is_store = matches!(inst.op, Opcode::Alloca | Opcode::Store) || body.intrinsic(ctx, id).is_some();
            ensure!(is_store, DebugInfo, "`!DIAssignID` belongs on an `alloca`, a `store` or a memory intrinsic");
            self.require_node(Some(attachment.node), MdKind::AssignId)?;
        }
        attached.map_or(Ok(()), |location| self.check_location(location, memo))
    }

    /// Checks that a location, or the one that it is inlined at, is in this function.
    fn check_location(&self, location: MdId, memo: &mut Memo) -> RuleResult {
        let (Some(mut location), Some(own)) = (self.require_node(Some(location), MdKind::Location)?, self.subprogram)
        else {
            return Ok(());
        };
        // A node that is known to be in this function ends the walk, and so does a cycle.
        while memo.location_owners[location.id] != Some(own.id).into() {
            memo.location_owners[location.id] = Some(own.id).into();
            let Some(parent) = location.get_node("inlinedAt").or_else(|| location.get_node("scope")) else { break };
            if parent.get_kind() == MdKind::Subprogram {
                ensure!(parent.id == own.id, DebugInfo, "this location is in another function's `!DISubprogram`"; "Give it a scope in this function, or an `inlinedAt:`.");
                break;
            }
            location = parent;
        }
        Ok(())
    }

    /// Checks a debug record, or a call of a debug intrinsic, by its operands.
    fn check_record(&mut self, operands: &[phiddle_ir::Value], location: Option<MdId>) -> RuleResult {
        let get_operand = |index: usize| operands.get(index).and_then(|operand| operand.as_metadata());
        let is_label = operands.len() <= 2;
        let Some(location) = self.require_node(location, MdKind::Location)? else { return Ok(()) };
        let entity = if is_label {
            self.require_node(get_operand(0), MdKind::Label)
        } else {
            self.require_node(get_operand(1), MdKind::LocalVariable)
        };
        let Some(entity) = entity? else { return Ok(()) };
        let [entity_scope, location_scope] = [entity, location].map(|node| node.get_node("scope"));
        if entity_scope.map(|it| it.id) != location_scope.map(|it| it.id)
            && let [Some(first), Some(second)] = [entity_scope, location_scope].map(|scope| scope?.find_subprogram())
        {
            ensure!(
                first.id == second.id,
                DebugInfo,
                "the variable or label and the location are in different subprograms"
            );
        }
        if is_label {
            return Ok(());
        }
        let is_value = |id: MdId| {
            self.scope.ctx.metadata.fields(id).is_empty()
                || self.scope.ctx.metadata.elements(id).all(|it| matches!(it, Md::Const(_)))
                    && self.scope.ctx.metadata[id].kind != MdKind::Tuple
        };
        ensure!(
            get_operand(0).is_none_or(is_value),
            DebugInfo,
            "a debug record's location is a value, a `!DIArgList` or `!{{}}`"
        );
        if let Some(expression) = self.require_node(get_operand(2), MdKind::Expression)? {
            expression::check_fragment(entity, expression.id)?;
        }
        if operands.len() >= 6 {
            self.require_node(get_operand(3), MdKind::AssignId)?;
            self.require_node(get_operand(5), MdKind::Expression)?;
        }
        let argument = entity.get_number("arg");
        if argument > 0 && self.subprogram.is_some() && location.get("inlinedAt").is_none() {
            let first = *self.arguments.entry(argument).or_insert(entity.id);
            ensure!(
                entity.nodes.is_equal(Md::Node(first), Md::Node(entity.id)),
                DebugInfo,
                "two variables describe parameter {argument}"
            );
        }
        Ok(())
    }
}
