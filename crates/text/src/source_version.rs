//! Reads another version of a [`Source`]'s module, such as the output of one of LLVM's passes, into the same context.

use std::mem::take;
use std::rc::Rc;

use phiddle_ir::{Attr, AttrKind, AttrSet, AttrValue, Context, GlobalKind, Module};
use rustc_hash::FxHashMap;

use crate::{Diagnostic, Source};

impl Source {
    /// Parses `text`, and returns its module or its first syntax error. The module is not verified, and its spans refer
    /// to `text`.
    ///
    /// Versions share the handles of their globals, and of their named types unless they define one differently. Their
    /// attribute groups are renumbered, so that a number has one meaning in all of them.
    pub fn parse_version(&mut self, text: &[u8]) -> Result<Module, Box<Diagnostic>> {
        self.version_names.merge(&self.names, &self.ctx, true);
        self.reread_bytes += text.len();
        let parse = |ctx: Context, inherits_types| {
            let names = self.version_names.create_successor(&ctx, inherits_types);
            Source::parse(text.to_vec(), ctx, names)
        };
        let mut version = parse(take(&mut self.ctx), true);
        if version.names.has_type_conflict() {
            version = parse(version.ctx, false);
        }
        let error = version.diagnostics().into_iter().find(Diagnostic::is_error);
        self.ctx = take(&mut version.ctx);
        self.version_names.merge(&version.names, &self.ctx, error.is_none());
        let mut module = version.module().clone();
        drop(version);
        self.renumber_groups(&mut module);
        error.map_or(Ok(module), |error| Err(Box::new(error)))
    }

    fn renumber_groups(&mut self, module: &mut Module) {
        if self.group_numbers.is_empty() {
            let own_groups = &self.module().info.attr_groups;
            self.group_numbers = own_groups.iter().map(|(&number, group)| (group.attrs, number)).collect();
        }
        let mut next_number = self.group_numbers.iter().map(|it| it.1.saturating_add(1)).max().unwrap_or(0);
        let known: FxHashMap<_, _> = self.group_numbers.iter().rev().copied().collect();
        let (groups, mut new_numbers) = (&mut Rc::make_mut(&mut module.info).attr_groups, FxHashMap::default());
        for (old_number, group) in take(groups) {
            let number = known.get(&group.attrs).copied().unwrap_or_else(|| {
                self.group_numbers.push((group.attrs, next_number));
                next_number = next_number.wrapping_add(1);
                next_number.wrapping_sub(1)
            });
            groups.insert(number, group);
            new_numbers.insert(u64::from(old_number), u64::from(number));
        }
        let mut cache = FxHashMap::default();
        let mut renumber = |set: &mut AttrSet| {
            *set = *cache.entry(*set).or_insert_with(|| {
                let convert = |attr: &Attr| match (attr.kind, attr.value) {
                    // LLVM ignores a group that is not defined.
                    (AttrKind::Group, AttrValue::Int(number)) => {
                        Some(Attr { value: AttrValue::Int(*new_numbers.get(&number)?), ..*attr })
                    }
                    _ => Some(*attr),
                };
                let attrs: Vec<_> = self.ctx.attrs[*set].iter().filter_map(convert).collect();
                self.ctx.attrs.intern(&attrs)
            });
        };
        for global in module.globals_mut() {
            match &mut global.kind {
                GlobalKind::Function(function) => {
                    renumber(&mut function.attrs.function);
                    let sites = function.body.iter_mut().flat_map(|body| Rc::make_mut(body).calls.values_mut());
                    sites.for_each(|site| renumber(&mut site.attrs.function));
                }
                GlobalKind::Variable(variable) => renumber(&mut variable.attrs),
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Printer, Source};

    const INPUT: &str = "%pair = type { i8, %inner }\n%inner = type { i8 }\n@g = global %pair zeroinitializer\n\
        declare void @f() #0\nattributes #0 = { nounwind }\n";

    #[test]
    fn versions_share_globals_types_and_group_numbers() {
        let mut source = Source::new(INPUT.into());
        let text = INPUT.replace("#0", "#1") + "declare void @h() #0\nattributes #0 = { cold }";
        let version = source.parse_version(text.as_bytes()).unwrap();
        let id = source.module().find(&source.ctx, "g").unwrap();
        assert_eq!(version.global(id).unwrap().ty, source.module().global(id).unwrap().ty);
        let printed = Printer::new(&source.ctx, &version).module_text();
        for expected in ["@f() #0", "@h() #1", "#0 = { nounwind }", "#1 = { cold }", "%inner = type { i8 }"] {
            assert!(printed.contains(expected), "{printed}");
        }
    }

    #[test]
    fn a_type_with_another_definition_is_another_type() {
        let mut source = Source::new(INPUT.into());
        let version = source.parse_version(INPUT.replace("{ i8 }", "{ i64 }").as_bytes()).unwrap();
        let id = source.module().find(&source.ctx, "g").unwrap();
        assert_ne!(version.global(id).unwrap().ty, source.module().global(id).unwrap().ty);
        assert!(Printer::new(&source.ctx, &version).module_text().contains("%inner = type { i64 }"));
        assert!(Printer::of_source(&source).module_text().contains("%inner = type { i8 }"));
    }

    #[test]
    fn a_version_must_define_what_it_uses() {
        let mut source = Source::new(INPUT.into());
        for text in ["@h = external global %pair", "@h = global ptr @g", "@h = global i8 0, !kind !0"] {
            assert!(source.parse_version(text.as_bytes()).is_err(), "{text}");
        }
        assert!(source.parse_version(INPUT.as_bytes()).is_ok());
    }
}
