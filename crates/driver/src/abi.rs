//! Violations of the chosen ABI: in the text, and in one function at each step.

use phiddle_ir::{Body, Context, GlobalId, Module};
use phiddle_pnacl::{Pnacl, Violation, ViolationSite, i1_violations};
use phiddle_protocol::{Abi, Key};
use phiddle_text::{Diagnostic, LineKind, Source};
use rustc_hash::FxHashMap;

use crate::key::inst_key;
use crate::version::FunctionVersion;

fn outside_bodies(abi: Abi, ctx: &Context, module: &Module) -> Vec<Violation> {
    match abi {
        Abi::I1 => Vec::new(),
        Abi::Pnacl => Pnacl { ctx, module, debug_info: false }.outside_bodies(),
    }
}

fn in_body(abi: Abi, ctx: &Context, module: &Module, function: GlobalId, body: &Body) -> Vec<Violation> {
    match abi {
        Abi::I1 => i1_violations(ctx, function, body),
        Abi::Pnacl => Pnacl { ctx, module, debug_info: false }.in_body(function, body),
    }
}

/// All the violations of a valid module.
pub fn find_violations(abi: Abi, ctx: &Context, module: &Module) -> Vec<Violation> {
    let inside = module.bodies().flat_map(|(function, body)| in_body(abi, ctx, module, function, body));
    outside_bodies(abi, ctx, module).into_iter().chain(inside).collect()
}

/// The violations of a valid text, as errors in its order.
pub fn list_abi_errors(abi: Abi, source: &Source) -> Vec<Diagnostic> {
    let mut errors: Vec<_> =
        find_violations(abi, &source.ctx, source.module()).into_iter().map(|it| it.diagnostic(source)).collect();
    errors.sort_by_key(|error| error.span.start);
    errors
}

/// The violations at one step.
pub struct Violations {
    /// How many are in the function, or outside the bodies of all functions.
    pub count: u32,
    /// Those of each instruction, and under no key those of the function's header.
    by_key: FxHashMap<Option<Key>, Vec<Violation>>,
}

impl Violations {
    /// The violations of each version.
    pub(crate) fn of_steps(abi: Abi, versions: &[FunctionVersion<'_>]) -> Vec<Self> {
        let mut steps = Vec::new();
        for alike in versions.chunk_by(|a, b| std::ptr::eq(a.module, b.module)) {
            let FunctionVersion { source, module, function, .. } = alike[0];
            let outside = outside_bodies(abi, &source.ctx, module);
            let header: Vec<_> =
                outside.iter().filter(|it| it.place == ViolationSite::Global(function)).copied().collect();
            steps.extend(alike.iter().map(|version| {
                let inside = in_body(abi, &source.ctx, module, function, version.body);
                let mut by_key = FxHashMap::from_iter([(None, header.clone())]);
                for violation in &inside {
                    if let ViolationSite::Inst(_, inst) = violation.place {
                        by_key.entry(Some(inst_key(inst))).or_default().push(*violation);
                    }
                }
                Self { count: (outside.len() + inside.len()) as u32, by_key }
            }));
        }
        steps
    }

    /// The instructions that have any.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.by_key.keys().flatten().copied()
    }

    /// The rule that a line violates, and the pass that fixes it.
    pub fn describe_line(&self, ctx: &Context, line: LineKind) -> String {
        let key = match line {
            LineKind::Header => None,
            LineKind::Inst(inst) => Some(inst_key(inst)),
            _ => return String::new(),
        };
        let words = |it: &Violation| format!("T{}. {}", &it.message(ctx)[1..], it.help());
        self.by_key.get(&key).into_iter().flatten().map(words).collect::<Vec<_>>().join("\n")
    }
}
