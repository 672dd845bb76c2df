//! Generates `www/package/types.ts` from the requests and results.

use std::any::TypeId;
use std::collections::{BTreeMap, HashSet};

use phiddle_ir::LlvmVersion;
use phiddle_protocol::{Overlay, PassInfo, Playground};
use ts_rs::{Config, TS, TypeVisitor};

use super::*;

const HEADER: &str = "// Generated from `crates/core/src/commands`. To update it, run `UPDATE_EXPECT=1 cargo test -p phiddle-core --lib`.
// Results that `phiddle --json` prints too have the same fields.
";

/// Collects the declarations of types and of all that they refer to.
struct Declarations {
    config: Config,
    visited: HashSet<TypeId>,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_some() && self.visited.insert(TypeId::of::<T>()) {
            self.declare::<T>(T::inline(&self.config));
            T::visit_dependencies(self);
        }
    }
}

impl Declarations {
    fn declare<T: TS + ?Sized>(&mut self, definition: String) {
        let (name, docs) = (T::ident(&self.config), T::docs().unwrap_or_default());
        let declaration = format!("{docs}export type {name} = {definition};");
        assert!(self.by_name.insert(name.clone(), declaration).is_none(), "two types are called {name}");
    }

    /// Declares a request, all of whose fields are optional but for those in the type `required`.
    fn add_request<T: TS + 'static>(&mut self, required: &str) {
        self.declare::<T>(format!("Partial<{}>{required}", T::inline(&self.config)));
        T::visit_dependencies(self);
    }
}

/// Puts each field of an object type on a line of its own, and each comment of one line too.
fn format_declaration(declaration: &str) -> String {
    let (mut output, mut brackets, mut rest) = (String::new(), Vec::new(), declaration);
    let start_line = |output: &mut String, depth: usize| {
        output.truncate(output.trim_end().len());
        output.extend(["\n", &"  ".repeat(depth)]);
    };
    while let Some(character) = rest.chars().next() {
        if let Some((comment, after)) = rest.strip_prefix("/**").and_then(|it| it.split_once("*/")) {
            let lines =
                comment.lines().map(|line| line.trim().trim_start_matches('*').trim()).filter(|it| !it.is_empty());
            let depth = brackets.iter().filter(|&&bracket| bracket == '{').count();
            output += &format!("/** {} */", Vec::from_iter(lines).join(&format!("\n{} * ", "  ".repeat(depth))));
            start_line(&mut output, depth);
            rest = after.trim_start();
            continue;
        }
        rest = &rest[character.len_utf8()..];
        match character {
            '{' | '[' | '<' => brackets.push(character),
            '}' | ']' | '>' => drop(brackets.pop()),
            _ => {}
        }
        let depth = brackets.iter().filter(|&&bracket| bracket == '{').count();
        if character == '}' {
            start_line(&mut output, depth);
        }
        output.push(character);
        if character == '{' || character == ',' && brackets.last() == Some(&'{') {
            start_line(&mut output, depth);
            rest = rest.trim_start();
        }
    }
    output
}

#[test]
fn the_committed_types_are_current() {
    let config = Config::new().with_large_int("number");
    let mut declarations = Declarations { config, visited: HashSet::new(), by_name: BTreeMap::new() };
    declarations.add_request::<ReadRequest>("");
    declarations.add_request::<FunctionRequest>("");
    declarations.add_request::<VerifyRequest>("");
    declarations.add_request::<OptRequest>("");
    declarations.add_request::<CfgRequest>("");
    declarations.add_request::<LayoutRequest>("");
    declarations.add_request::<LoopsRequest>("");
    declarations.add_request::<RunRequest>("");
    declarations.add_request::<CheckRequest>("");
    declarations.add_request::<ExploreRequest>("");
    declarations.add_request::<ReduceRequest>("");
    declarations.add_request::<LinkRequest>(" & { base: string }");
    declarations.visit::<SourceRange>();
    declarations.visit::<VerifyResult>();
    declarations.visit::<OptResult>();
    declarations.visit::<LayoutResult>();
    declarations.visit::<LoopsResult>();
    declarations.visit::<RunResult>();
    declarations.visit::<CheckResult>();
    declarations.visit::<ExploreResult>();
    declarations.visit::<ReduceResult>();
    declarations.visit::<Playground>();
    declarations.visit::<PassInfo>();

    let versions = Vec::from_iter(LlvmVersion::ALL.iter().map(|version| version.name())).join(" | ");
    let analyses = Overlay::ALL.map(|overlay| format!("{:?}", overlay.name())).join(" | ");
    let mut text = format!("{HEADER}\nexport type LlvmVersion = {versions};\n\nexport type Analysis = {analyses};\n");
    declarations.by_name.values().for_each(|it| text += &format!("\n{}\n", format_declaration(it)));
    expect_test::expect_file![concat!(env!("CARGO_MANIFEST_DIR"), "/../../www/package/types.ts")].assert_eq(&text);
}
