//! Named metadata, and above all the module's flags (LangRef, "Module Flags Metadata").

use phiddle_ir::{Feature, Md, MdId, NamedMetadata};
use phiddle_text::typing::RuleResult;
use rustc_hash::FxHashMap;

use super::ModuleContext;
use crate::metadata::{NodeResult, Nodes, list_named};

/// The ways in which two modules' flags are merged, by their numbers.
const REQUIRE: u64 = 3;
const APPEND: [u64; 2] = [5, 6];
const MAX: u64 = 7;
const MIN: u64 = 8;

impl<'a> ModuleContext<'a> {
    pub(super) fn check_named(&mut self, named: &NamedMetadata) -> NodeResult {
        let (nodes, name) = (Nodes(self.ctx), &self.ctx.symbols[named.name]);
        let (mut flags, mut requirements) = (FxHashMap::default(), Vec::new());
        let require_nodes = || {
            ensure!(name != b"llvm.errno.tbaa" || !named.nodes.is_empty(), Metadata, "`!llvm.errno.tbaa` needs a tag");
            Ok(())
        };
        require_nodes().map_err(|violation| (None, violation))?;
        for &node in named.nodes.iter().filter(|&&node| nodes.is_whole(node) && !name.starts_with(b"llvm.dbg.")) {
            let checked = match name {
                b"llvm.module.flags" => self.check_flag(node, &mut flags, &mut requirements),
                b"llvm.ident" | b"llvm.commandline" => (|| {
                    ensure!(
                        matches!(nodes.list(node)[..], [Md::String(_)]),
                        Metadata,
                        "each node of `!{}` is one string",
                        name.escape_ascii()
                    );
                    Ok(())
                })(),
                b"llvm.errno.tbaa" => self.nodes.check_tbaa_tag(nodes, node),
                _ => Ok(()),
            };
            checked.map_err(|violation| (nodes.span(node), violation))?;
            crate::metadata::check_reachable(nodes, self.module, node, true, &mut self.nodes)?;
        }
        requirements.into_iter().try_for_each(|(node, key, value)| {
            let met = || {
                ensure!(
                    flags.get(key).is_some_and(|&found| nodes.is_equal(found, value)),
                    Metadata,
                    "this requires another flag, which is missing or has another value"
                );
                Ok(())
            };
            met().map_err(|violation| (nodes.span(node), violation))
        })
    }

    fn check_flag(
        &self,
        flag: MdId,
        seen: &mut FxHashMap<&'a [u8], Md>,
        requirements: &mut Vec<(MdId, &'a [u8], Md)>,
    ) -> RuleResult {
        let nodes = Nodes(self.ctx);
        let parts = match nodes.list(flag)[..] {
            [behaviour, key, value] => nodes
                .int(behaviour)
                .filter(|number| (1..=8).contains(number))
                .zip(nodes.string(key))
                .map(|head| (head, value)),
            _ => None,
        };
        ensure!(
            parts.is_some(),
            Metadata,
            "a module flag is a behaviour from 1 to 8, a name and a value";
            "It is written like this: `!{i32 1, !\"wchar_size\", i32 4}`"
        );
        let Some(((behaviour, key), value)) = parts else { return Ok(()) };
        if behaviour == REQUIRE {
            let pair = nodes.node(value).and_then(|pair| {
                if let [key, value] = nodes.list(pair)[..] { Some((flag, nodes.string(key)?, value)) } else { None }
            });
            ensure!(pair.is_some(), Metadata, "a requirement's value is a flag's name and its value");
            requirements.extend(pair);
            return Ok(());
        }
        ensure!(seen.insert(key, value).is_none(), Metadata, "duplicate module flag `{}`", key.escape_ascii());
        ensure!(
            !APPEND.contains(&behaviour) || nodes.node(value).is_some(),
            Metadata,
            "the value of a flag that is appended to is a node"
        );
        let is_number = matches!(behaviour, MAX | MIN) || matches!(key, b"wchar_size" | b"SemanticInterposition");
        ensure!(!is_number || nodes.int(value).is_some(), Metadata, "the value of this flag is an integer");
        let is_negative = matches!(value, Md::Const(constant) if self.ctx.constants.as_int(constant).is_some_and(|number| number < 0));
        ensure!(
            behaviour != MIN || !is_negative,
            Metadata,
            "the value of a flag that takes the minimum cannot be negative"
        );
        let is_lax = || self.ctx.dialect.accepts(Feature::UncheckedModuleFlag);
        match key {
            b"Linker Options" => {
                let has_list = self
                    .module
                    .info
                    .named_metadata
                    .iter()
                    .any(|it| self.ctx.symbols[it.name] == *b"llvm.linker.options");
                ensure!(has_list, Metadata, "`!llvm.linker.options` has replaced the flag `Linker Options`");
            }
            b"CG Profile" => {
                let is_end =
                    |end: Md| end == Md::Null || matches!(end, Md::Const(pointer) if self.is_function(pointer));
                let is_edge = |edge: Md| {
                    nodes.node(edge).is_some_and(|edge| matches!(nodes.list(edge)[..], [from, to, count] if is_end(from) && is_end(to) && nodes.int(count).is_some()))
                };
                ensure!(
                    nodes.node(value).is_none_or(|edges| nodes.list(edges).into_iter().all(is_edge)),
                    Metadata,
                    "each entry of `CG Profile` is two functions and a count"
                );
            }
            b"ptrauth-init-fini" | b"ptrauth-init-fini-address-discrimination" => {
                ensure!(
                    nodes.int(value).is_some_and(|flag| flag <= 1) || is_lax(),
                    Metadata,
                    "the value of this flag is 0 or 1"
                );
            }
            b"amdgpu.buffer.oob.mode" | b"amdgpu.tbuffer.oob.mode" => {
                let is_valid = behaviour == MAX && nodes.int(value).is_some_and(|mode| mode <= 2);
                ensure!(is_valid || is_lax(), Metadata, "this flag takes the maximum of 0, 1 and 2");
            }
            _ => {}
        }
        Ok(())
    }

    /// The rules about flags that go together.
    pub(super) fn check_flag_combinations(&self) -> NodeResult {
        let nodes = Nodes(self.ctx);
        let find_flag = |name: &str| {
            list_named(self.ctx, self.module, "llvm.module.flags").find_map(|flag| match nodes.list(flag)[..] {
                [_, key, value] if nodes.string(key) == Some(name.as_bytes()) => Some((flag, nodes.int(value)?)),
                _ => None,
            })
        };
        let (platform, version) = ("aarch64-elf-pauthabi-platform", "aarch64-elf-pauthabi-version");
        let (signing, discrimination) = ("ptrauth-init-fini", "ptrauth-init-fini-address-discrimination");
        for (name, needed) in [(platform, version), (version, platform), (discrimination, signing)] {
            let Some((flag, value)) = find_flag(name) else { continue };
            let is_met = match find_flag(needed) {
                other if name != discrimination => other.is_some(),
                other => {
                    value == 0
                        || other.is_some_and(|other| other.1 != 0)
                        || self.ctx.dialect.accepts(Feature::UncheckedModuleFlag)
                }
            };
            let check = || {
                ensure!(is_met, Metadata, "this flag needs the flag `{needed}`");
                Ok(())
            };
            check().map_err(|violation| (nodes.span(flag), violation))?;
        }
        Ok(())
    }
}
