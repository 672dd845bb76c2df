//! Which globals and metadata a part of a module refers to, directly or through others.

use phiddle_ir::{
    Body, ConstId, ConstKind, Context, EntitySet, Global, GlobalId, GlobalKind, InstId, Md, MdId, Module, Opcode,
    Value, ValueKind,
};

/// Every instruction, and every wrapper through which one names a value as metadata.
pub(crate) fn iter_users(body: &Body) -> impl Iterator<Item = InstId> + '_ {
    let wrappers =
        |inst| body.operands(inst).iter().filter_map(|it| it.as_inst()).filter(|&it| body[it].op == Opcode::AsMetadata);
    body.inst_ids().flat_map(move |inst| wrappers(inst).chain([inst]))
}

/// The constants that a global holds outside its body.
pub fn get_held_constants(global: &mut Global) -> Vec<&mut ConstId> {
    match &mut global.kind {
        GlobalKind::Variable(variable) => variable.initializer.iter_mut().collect(),
        GlobalKind::Function(it) => {
            [&mut it.prefix, &mut it.prologue, &mut it.personality].into_iter().flatten().collect()
        }
        GlobalKind::Alias(target) | GlobalKind::IFunc(target) => vec![target],
        GlobalKind::Invalid => Vec::new(),
    }
}

/// The transitive closure of the references from a set of roots.
pub struct ReferencedGlobals<'a> {
    ctx: &'a Context,
    module: &'a Module,
    /// The referenced globals.
    pub globals: EntitySet<GlobalId>,
    /// The referenced metadata nodes.
    pub nodes: EntitySet<MdId>,
    /// The referenced constants.
    pub constants: EntitySet<ConstId>,
    followed: EntitySet<GlobalId>,
}

impl<'a> ReferencedGlobals<'a> {
    /// All that something in a module refers to, be it only metadata. The other globals can be removed.
    pub fn of_module(ctx: &'a Context, module: &'a Module) -> Self {
        let mut referenced = Self::of_nodes(ctx, module, &module.info.metadata);
        module.globals().for_each(|(id, _)| referenced.follow(id));
        referenced
    }

    /// Starts from these nodes and the module's named metadata.
    pub fn of_nodes(ctx: &'a Context, module: &'a Module, nodes: &[MdId]) -> Self {
        let (globals, followed) = (EntitySet::new(), EntitySet::new());
        let mut referenced =
            Self { ctx, module, globals, nodes: EntitySet::new(), constants: EntitySet::new(), followed };
        let named = module.info.named_metadata.iter().flat_map(|it| &it.nodes);
        referenced.search(named.chain(nodes).map(|&it| it.into()).collect());
        referenced
    }

    /// Adds what a global refers to.
    pub fn follow(&mut self, id: GlobalId) {
        let parts = self.new_parts(id);
        self.search(parts);
    }

    /// What a global holds, unless it has been followed before.
    fn new_parts(&mut self, id: GlobalId) -> Vec<Value> {
        let Some(global) = self.module.global(id).filter(|_| self.followed.insert(id)) else { return Vec::new() };
        let attached = |list| self.ctx.metadata.attachments(list).iter().map(|attachment| Value::from(attachment.node));
        let mut parts: Vec<_> =
            get_held_constants(&mut global.clone()).into_iter().map(|constant| Value::from(*constant)).collect();
        parts.extend(attached(global.attachments));
        for (body, inst) in global.body().into_iter().flat_map(|body| iter_users(body).map(move |inst| (body, inst))) {
            parts.extend(body.operands(inst).iter().copied().filter(|it| !it.is_local()));
            parts.extend(attached(body[inst].attachments));
        }
        parts
    }

    fn search(&mut self, mut pending: Vec<Value>) {
        let ctx = self.ctx;
        while let Some(value) = pending.pop() {
            match value.kind() {
                ValueKind::Const(constant) if self.constants.insert(constant) => match ctx.constants[constant].kind {
                    ConstKind::Global(id) | ConstKind::DsoLocalEquivalent(id) | ConstKind::NoCfi(id) => {
                        self.globals.insert(id);
                        pending.extend(self.new_parts(id));
                    }
                    _ => pending.extend(ctx.constants.operands(constant).iter().map(|&part| Value::from(part))),
                },
                ValueKind::Metadata(node) if self.nodes.insert(node) => {
                    pending.extend(ctx.metadata.elements(node).filter_map(|element| match element {
                        Md::Node(inner) => Some(Value::from(inner)),
                        Md::Const(constant) => Some(constant.into()),
                        _ => None,
                    }));
                }
                _ => {}
            }
        }
    }
}
