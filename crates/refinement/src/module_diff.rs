//! What differs between the source's module and the target's. Globals and types are paired by name, but a name proves
//! nothing: their definitions are compared too.

use std::cell::{OnceCell, RefCell};
use std::fmt::Write;
use std::rc::Rc;

use phiddle_analysis::FunctionView;
use phiddle_interpreter::globals_in;
use phiddle_ir::{
    AttrList, Body, Context, Global, GlobalId, GlobalKind, Linkage, Md, MdId, MdKind, Module, Opcode, Symbol,
    UnnamedAddr,
};
use phiddle_text::{Printer, spell_name};
use phiddle_verify::Verified;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::classify::list_attrs;
use crate::reasons::UnknownReason;

/// The lists of the functions that run before `main` and after it.
const STRUCTOR_LISTS: [&str; 2] = ["llvm.global_ctors", "llvm.global_dtors"];

/// The index of the source in a pair, and that of the target.
pub(crate) const SOURCE: usize = 0;
pub(crate) const TARGET: usize = 1;

/// How a global differs from its namesake.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    None,
    /// Both are functions with one header.
    Body,
    /// Both are functions.
    Header,
    /// One is a variable or an alias.
    Data,
}

/// The globals that two functions depend on, and that differ between the modules. Names have their `@`.
#[derive(Default)]
pub(crate) struct ChangedDependencies {
    pub functions: Vec<String>,
    pub variables: Vec<String>,
}

/// Two modules, with what has been worked out about their differences.
pub(crate) struct ModuleDiff<'a> {
    pub modules: [(&'a Context, &'a Verified); 2],
    /// The named types whose definitions differ, directly or through a member.
    changed_types: FxHashSet<String>,
    /// By the global's handle in the source.
    changes: RefCell<FxHashMap<GlobalId, Change>>,
    references: [RefCell<FxHashMap<GlobalId, Rc<[GlobalId]>>>; 2],
    /// The globals that the source names, and those that the target names in anything but a `store`.
    used: [OnceCell<FxHashSet<GlobalId>>; 2],
}

/// The globals that a function names, directly or through constants.
pub(crate) fn list_mentioned_globals(ctx: &Context, body: &Body) -> Vec<GlobalId> {
    let operands = body.inst_ids().flat_map(|inst| body.operands(inst));
    globals_in(ctx, operands.filter_map(|operand| operand.as_const()))
}

/// Each `%name` in `text`.
fn list_local_names(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('%').map(|(start, _)| {
        let rest = &text[start + 1..];
        let length = match rest.strip_prefix('"') {
            Some(quoted) => quoted.find('"').map(|end| end + 2),
            None => rest.find(|it: char| !it.is_ascii_alphanumeric() && !"-$._".contains(it)),
        };
        &text[start..=start + length.unwrap_or(rest.len())]
    })
}

fn find_changed_types(modules: [(&Context, &Verified); 2]) -> FxHashSet<String> {
    if std::ptr::eq(modules[SOURCE].0, modules[TARGET].0) {
        return FxHashSet::default();
    }
    let [source, target] = modules.map(|(ctx, module)| {
        let definitions = module.module().info.types.iter().map(|&id| &ctx.types.named[id]);
        let get_text = |body| Printer::type_text(ctx, body);
        definitions.map(|it| (spell_name(ctx, "%", it.name), it.body.map(get_text))).collect::<FxHashMap<_, _>>()
    });
    let mut containers = FxHashMap::<_, Vec<_>>::default();
    for (name, body) in &source {
        body.iter().flat_map(|body| list_local_names(body)).for_each(|it| containers.entry(it).or_default().push(name));
    }
    let is_changed = |name: &&String| target.get(*name).is_some_and(|body| *body != source[*name]);
    let (mut pending, mut changed) = (Vec::from_iter(source.keys().filter(is_changed)), FxHashSet::default());
    while let Some(name) = pending.pop() {
        if changed.insert(name.clone()) {
            pending.extend(containers.get(name.as_str()).into_iter().flatten());
        }
    }
    changed
}

/// How a global is linked and placed.
fn describe_linkage(ctx: &Context, global: &Global) -> String {
    let names = [global.section, global.partition, global.comdat].map(|it| it.map(|name| &ctx.symbols[name]));
    let may_be_merged = global.unnamed_addr == Some(UnnamedAddr::Global) && !global.linkage.is_local();
    let Global { linkage, visibility, dll_storage, thread_local, address_space, .. } = global;
    format!("{:?}", (linkage, visibility, dll_storage, thread_local, address_space, names, may_be_merged))
}

fn describe_attrs(scope: FunctionView<'_>, list: AttrList) -> String {
    list_attrs(scope, list).map(|(position, attr)| crate::classify::format_attr(scope, position, attr)).collect()
}

/// The text of a function without its name, followed by the attribute groups and the metadata that it refers to.
fn describe_definition(scope: FunctionView<'_>) -> String {
    let FunctionView { ctx, module, function, body } = scope;
    let name = spell_name(ctx, "@", ctx.global_names[function]);
    let mut text = Printer::new(ctx, module).enter(function, body).function_text().replacen(&name, "", 1);
    text += &describe_attrs(scope, crate::classify::get_header_attrs(scope));
    let mut pending: Vec<MdId> = Vec::new();
    for inst in body.inst_ids() {
        text.extend(body.call(inst).map(|call| describe_attrs(scope, call.site.attrs)));
        let attachments = ctx.metadata.attachments(body[inst].attachments);
        pending.extend(attachments.iter().filter(|it| it.kind != Symbol::DBG).map(|it| it.node));
    }
    // Other kinds of nodes are debug information.
    let mut visited = FxHashSet::default();
    while let Some(node) = pending.pop() {
        if ctx.metadata[node].kind == MdKind::Tuple && visited.insert(node) {
            _ = write!(text, "\n{} =", ctx.metadata[node].number);
            for element in ctx.metadata.elements(node) {
                _ = match element {
                    Md::Node(child) => write!(text, " !{}", ctx.metadata[*pending.push_mut(child)].number),
                    Md::String(string) => write!(text, " {:?}", &ctx.symbols[string]),
                    Md::Const(constant) => write!(text, " {}", Printer::constant_text(ctx, constant)),
                    _ => write!(text, " null"),
                };
            }
        }
    }
    text
}

/// All that matters of a global but its alignment and a function's body.
fn describe_header(ctx: &Context, module: &Module, id: GlobalId, global: &Global) -> String {
    let content = match &global.kind {
        GlobalKind::Variable(variable) => {
            let initializer = variable.initializer.map(|it| Printer::constant_text(ctx, it));
            format!("variable {} {} {initializer:?}", variable.is_constant, variable.externally_initialized)
        }
        GlobalKind::Function(function) => {
            let attrs =
                describe_attrs(FunctionView { ctx, module, function: id, body: &Body::default() }, function.attrs);
            format!("function {:?} {} {attrs}", function.convention, function.body.is_some())
        }
        &GlobalKind::Alias(target) => format!("alias {}", Printer::constant_text(ctx, target)),
        &GlobalKind::IFunc(resolver) => format!("ifunc {}", Printer::constant_text(ctx, resolver)),
        GlobalKind::Invalid => String::new(),
    };
    format!("{} {} {content}", describe_linkage(ctx, global), Printer::type_text(ctx, global.ty))
}

impl<'a> ModuleDiff<'a> {
    pub fn new(modules: [(&'a Context, &'a Verified); 2]) -> Self {
        let (changes, references, used) = Default::default();
        Self { modules, changed_types: find_changed_types(modules), changes, references, used }
    }

    pub fn get_scope(&self, side: usize, function: GlobalId) -> Option<FunctionView<'a>> {
        let (ctx, module) = (self.modules[side].0, self.modules[side].1.module());
        Some(FunctionView { ctx, module, function, body: module.body(function)? })
    }

    fn get_global(&self, side: usize, id: GlobalId) -> Option<&'a Global> {
        self.modules[side].1.module().global(id)
    }

    fn get_name(&self, side: usize, id: GlobalId) -> String {
        spell_name(self.modules[side].0, "@", self.modules[side].0.global_names[id])
    }

    fn shares_context(&self) -> bool {
        std::ptr::eq(self.modules[SOURCE].0, self.modules[TARGET].0)
    }

    /// The global of the other module that has the name of global `id` of `side`.
    fn find_namesake(&self, side: usize, id: GlobalId) -> Option<GlobalId> {
        let ((ctx, _), (other_ctx, other)) = (self.modules[side], self.modules[1 - side]);
        match self.shares_context() {
            true => other.module().global(id).map(|_| id),
            false => other.find(other_ctx, &ctx.symbols.plain(ctx.global_names[id])),
        }
    }

    /// Whether the two functions are versions of one symbol, and not a pair such as `@src` and `@tgt`.
    pub fn are_namesakes(&self, [source, target]: [GlobalId; 2]) -> bool {
        self.find_namesake(SOURCE, source) == Some(target)
    }

    pub fn have_same_layout(&self) -> bool {
        let [a, b] = self.modules.map(|(ctx, module)| module.module().info.data_layout_text.map(|it| &ctx.symbols[it]));
        a.unwrap_or_default() == b.unwrap_or_default()
    }

    /// A type that the function of `scope` names, and that the two modules define differently.
    pub fn find_changed_type(&self, scope: FunctionView<'_>) -> Option<String> {
        let text = (!self.changed_types.is_empty()).then(|| describe_definition(scope))?;
        self.find_changed_type_in(&text).map(str::to_owned)
    }

    fn find_changed_type_in<'t>(&self, text: &'t str) -> Option<&'t str> {
        list_local_names(text)
            .take_while(|_| !self.changed_types.is_empty())
            .find(|&it| self.changed_types.contains(it))
    }

    fn are_equal(&self, [source, target]: [String; 2]) -> bool {
        source == target && self.find_changed_type_in(&source).is_none()
    }

    /// How global `id` of `side` differs from its namesake. Without one it does not, since nothing is paired with it.
    fn get_change(&self, side: usize, id: GlobalId) -> Change {
        let Some(namesake) = self.find_namesake(side, id) else { return Change::None };
        let ids = if side == SOURCE { [id, namesake] } else { [namesake, id] };
        *self.changes.borrow_mut().entry(ids[SOURCE]).or_insert_with(|| self.compare_globals(ids))
    }

    fn compare_globals(&self, ids: [GlobalId; 2]) -> Change {
        let [Some(source), Some(target)] = [SOURCE, TARGET].map(|side| self.get_global(side, ids[side])) else {
            return Change::None;
        };
        let [source_info, target_info] = self.modules.map(|it| &it.1.module().info);
        let is_intrinsic = source.function().is_some() && self.get_name(SOURCE, ids[SOURCE]).starts_with("@llvm.");
        if is_intrinsic || std::ptr::eq(source, target) && Rc::ptr_eq(source_info, target_info) {
            return Change::None;
        }
        let headers = [(SOURCE, source), (TARGET, target)].map(|(side, global)| {
            describe_header(self.modules[side].0, self.modules[side].1.module(), ids[side], global)
        });
        let is_same_header = self.are_equal(headers);
        if source.function().is_none() || target.function().is_none() {
            // The source's variable may happen to be aligned as the target's is, unless it is defined elsewhere.
            let natural = source_info.data_layout.size(&self.modules[SOURCE].0.types, source.ty).map(|it| it.align);
            let [old, new] = [source, target].map(|global| global.align.map(|it| it.bytes()).or(natural));
            let is_aligned = old == new || old < new && !source.is_declaration();
            return if is_same_header && is_aligned { Change::None } else { Change::Data };
        }
        match [SOURCE, TARGET].map(|side| self.get_scope(side, ids[side])) {
            _ if !is_same_header => Change::Header,
            [Some(source), Some(target)] if !self.are_equal([source, target].map(describe_definition)) => Change::Body,
            _ => Change::None,
        }
    }

    /// The globals that the body, the initializer or the aliasee of global `id` of `side` names.
    fn get_references(&self, side: usize, id: GlobalId) -> Rc<[GlobalId]> {
        let ctx = self.modules[side].0;
        let list = || match self.get_global(side, id).map(|global| &global.kind) {
            Some(GlobalKind::Variable(variable)) => globals_in(ctx, variable.initializer),
            Some(&GlobalKind::Alias(target) | &GlobalKind::IFunc(target)) => globals_in(ctx, [target]),
            Some(GlobalKind::Function(function)) => {
                let mentioned = function.body.iter().flat_map(|body| list_mentioned_globals(ctx, body));
                mentioned.chain(globals_in(ctx, function.personality)).collect()
            }
            _ => Vec::new(),
        };
        self.references[side].borrow_mut().entry(id).or_insert_with(|| list().into()).clone()
    }

    fn find_structor_lists(&self, side: usize) -> impl Iterator<Item = GlobalId> {
        let (ctx, module) = self.modules[side];
        STRUCTOR_LISTS.into_iter().filter_map(move |name| module.find(ctx, name))
    }

    /// What has changed among the globals that `functions` or the modules' constructors can reach.
    pub fn find_changed_dependencies(&self, functions: [GlobalId; 2]) -> ChangedDependencies {
        let mut changed = ChangedDependencies::default();
        for side in [SOURCE, TARGET] {
            let mut pending = self.get_references(side, functions[side]).to_vec();
            for list in self.find_structor_lists(side) {
                changed.variables.extend(self.find_namesake(side, list).is_none().then(|| self.get_name(side, list)));
                pending.push(list);
            }
            let mut visited = FxHashSet::from_iter([functions[side]]);
            while let Some(id) = pending.pop() {
                if visited.insert(id) {
                    match self.get_change(side, id) {
                        Change::None => {}
                        Change::Data => changed.variables.push(self.get_name(side, id)),
                        Change::Body | Change::Header => changed.functions.push(self.get_name(side, id)),
                    }
                    pending.extend(self.get_references(side, id).iter());
                }
            }
        }
        for names in [&mut changed.functions, &mut changed.variables] {
            names.sort_unstable();
            names.dedup();
        }
        changed
    }

    /// A difference between the modules, or in how the two `functions` are linked, that no proof accounts for.
    pub fn find_setup_change(&self, functions: [GlobalId; 2]) -> Option<&'static str> {
        let [source, target] = [SOURCE, TARGET].map(|side| {
            let (ctx, info) = (self.modules[side].0, &self.modules[side].1.module().info);
            let assembly: Vec<_> =
                info.asm.iter().map(|line| [&ctx.symbols[line.text], &ctx.symbols[line.properties]]).collect();
            let linkage = self.get_global(side, functions[side]).map(|global| describe_linkage(ctx, global));
            (info.triple.map(|triple| &ctx.symbols[triple]), assembly, linkage)
        });
        [
            (!self.have_same_layout(), "the data layout"),
            (source.0 != target.0, "the target triple"),
            (source.1 != target.1, "`module asm`"),
            (source.2 != target.2 && self.are_namesakes(functions), "the function's linkage"),
        ]
        .into_iter()
        .find_map(|(is_changed, what)| is_changed.then_some(what))
    }

    /// Whether the two functions have the same text, and name only functions whose headers are unchanged.
    pub fn are_identical(&self, scopes: [FunctionView<'_>; 2]) -> bool {
        let references = self.get_references(SOURCE, scopes[SOURCE].function);
        references.iter().all(|&id| self.get_change(SOURCE, id) != Change::Header)
            && self.are_equal(scopes.map(describe_definition))
    }

    /// The variables and aliases that other modules can see and that differ: each name without its `@`, and how.
    pub fn list_exported_changes(&self) -> Vec<(String, UnknownReason)> {
        use Linkage::*;
        let get_name =
            |side: usize, id| self.modules[side].0.symbols.plain(self.modules[side].0.global_names[id]).into();
        let describe = |(id, global): (GlobalId, &Global)| {
            let may_be_dropped =
                global.is_declaration() || matches!(global.linkage, LinkOnce | LinkOnceOdr | AvailableExternally);
            let reason = match self.find_namesake(SOURCE, id) {
                _ if global.linkage.is_local() || global.function().is_some() => return None,
                None if !may_be_dropped => UnknownReason::MissingFromTarget,
                Some(_) if self.get_change(SOURCE, id) != Change::None => UnknownReason::DefinitionChanged,
                _ => return None,
            };
            Some((get_name(SOURCE, id), reason))
        };
        let added = self.find_structor_lists(TARGET).filter(|&list| self.find_namesake(TARGET, list).is_none());
        let added = added.map(|list| (get_name(TARGET, list), UnknownReason::MissingFromSource));
        self.modules[SOURCE].1.module().globals().filter_map(describe).chain(added).collect()
    }

    /// Whether `function` of the source has only the callers in its module, so that an optimiser may rely on what they
    /// pass and on what they ignore.
    pub fn has_known_callers(&self, function: GlobalId) -> bool {
        let list_used = || {
            let globals = self.modules[SOURCE].1.module().globals();
            globals.flat_map(|it| self.get_references(SOURCE, it.0).to_vec()).collect()
        };
        self.get_global(SOURCE, function).is_some_and(|global| global.linkage.is_local())
            && self.used[SOURCE].get_or_init(list_used).contains(&function)
    }

    /// Whether what variable `id` of the source holds after a call can be compared with its namesake. If only its module
    /// can see it, an optimiser may change its representation, or drop stores that nothing reads.
    pub fn is_observable(&self, id: GlobalId) -> bool {
        let (ctx, module) = self.modules[TARGET];
        let list_read = || {
            let insts = module.module().bodies().flat_map(|(_, body)| body.inst_ids().map(move |inst| (body, inst)));
            let operands = insts.filter(|it| it.0[it.1].op != Opcode::Store).flat_map(|it| it.0.operands(it.1));
            globals_in(ctx, operands.filter_map(|operand| operand.as_const())).into_iter().collect()
        };
        let is_read = |namesake| self.used[TARGET].get_or_init(list_read).contains(&namesake);
        self.get_global(SOURCE, id).is_some_and(|global| !global.linkage.is_local())
            || self.get_change(SOURCE, id) == Change::None && self.find_namesake(SOURCE, id).is_some_and(is_read)
    }
}
