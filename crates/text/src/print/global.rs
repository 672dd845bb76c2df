//! The module, its globals, and the frame of a function.

use phiddle_ir::{
    CallConv, ConstId, Function, Global, GlobalId, GlobalKind, Linkage, Span, Symbol, TlsModel, Value, Variable,
    Visibility,
};

use super::{LineKind, Printer, put};

impl<'a> Printer<'a> {
    /// Leaves one blank line after what has been printed, if anything has.
    fn paragraph(&mut self) {
        if !self.out.is_empty() && !self.out.ends_with("\n\n") {
            self.text("\n");
        }
    }

    /// A paragraph with a line for each item.
    fn section<T>(&mut self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) {
        self.paragraph();
        for item in items {
            print(self, item);
            self.text("\n");
        }
    }

    pub(super) fn module(&mut self) {
        let Some(module) = self.module else { return };
        let (ctx, info) = (self.ctx, &*module.info);
        let properties = [
            ("source_filename = ", info.source_filename),
            ("target datalayout = ", info.data_layout_text),
            ("target triple = ", info.triple),
        ];
        self.section(properties.iter().filter(|property| property.1.is_some()), |p, &(key, value)| {
            p.keyed_string(key, value)
        });
        self.section(&info.asm, |p, line| {
            put!(p, "module asm{} ", ctx.symbols.lossy(line.properties));
            p.quoted(line.text);
        });
        self.section(&info.types, |p, &id| {
            p.name("%", ctx.types.named[id].name);
            p.text(" = type ");
            match ctx.types.named[id].body {
                Some(body) => p.ty(body),
                None => p.text("opaque"),
            }
        });
        self.section(&info.comdats, |p, comdat| {
            p.name("$", comdat.name.into());
            put!(p, " = comdat {}", comdat.kind);
        });
        let mut stands_apart = true;
        for (id, global) in module.globals() {
            if std::mem::replace(&mut stands_apart, global.function().is_some()) || stands_apart {
                self.paragraph();
            }
            match global.body() {
                Some(body) => self.enter(id, body).function(),
                None => self.global_head(id),
            }
            self.text("\n");
        }
        self.section(&info.attr_groups, |p, (number, group)| {
            put!(p, "attributes #{number} = {{");
            ctx.attrs[group.attrs].iter().for_each(|attr| p.attr(attr, true));
            p.text(" }");
        });
        self.section(&info.named_metadata, |p, named| {
            p.metadata_name(named.name);
            p.text(" = !{");
            p.list(&named.nodes, |p, &node| p.node(node));
            p.text("}");
        });
        self.section(&info.metadata, |p, &node| {
            p.number("!", ctx.metadata[node].number);
            p.text(" = ");
            p.node_body(node);
        });
        self.section(&info.summary, |p, &entry| p.text(&ctx.symbols.lossy(entry)));
        if self.out.ends_with("\n\n") {
            self.out.pop();
        }
    }

    fn keyed_string(&mut self, key: &str, value: Option<Symbol>) {
        if let Some(value) = value {
            self.text(key);
            self.quoted(value);
        }
    }

    fn keyed_constant(&mut self, key: &str, value: Option<ConstId>) {
        if let Some(value) = value {
            self.text(key);
            self.typed_constant(value);
        }
    }

    /// Broken text as it is written, on one line.
    pub(super) fn as_written(&mut self, text: &[u8], span: Span) {
        let (text, mut end) = (&text[..text.len().min(span.end as usize)], span.start);
        for token in crate::Lexer::at(text, span.start) {
            self.text(if token.span.start > end { " " } else { "" });
            self.text(&String::from_utf8_lossy(&text[token.span.range()]).replace(char::is_control, " "));
            end = token.span.end;
        }
    }

    pub(super) fn global_head(&mut self, id: GlobalId) {
        let Some(global) = self.module.and_then(|module| module.global(id)) else { return };
        let is_broken =
            matches!(global.kind, GlobalKind::Invalid | GlobalKind::Function(Function { is_broken: true, .. }));
        match (&global.kind, self.source) {
            (_, Some(source)) if is_broken => self.as_written(source.text(), source.span(global.span)),
            (GlobalKind::Invalid, _) => self.name("@", global.name),
            (GlobalKind::Function(function), _) => self.function_head(id, global, function),
            (GlobalKind::Variable(variable), _) => self.variable(global, variable),
            (&GlobalKind::Alias(target) | &GlobalKind::IFunc(target), _) => {
                self.value_head(global);
                self.word(if matches!(global.kind, GlobalKind::Alias(_)) { "alias" } else { "ifunc" });
                self.ty(global.ty);
                self.keyed_constant(", ", Some(target));
                self.keyed_string(", partition ", global.partition);
                self.attachments(", ", global.attachments);
            }
        }
    }

    fn linkage(&mut self, global: &Global) {
        let is_written = global.linkage != Linkage::External || global.variable().is_some() && global.is_declaration();
        let words = [
            is_written.then(|| global.linkage.name()),
            global.preemption.map(|preemption| preemption.name()),
            (global.visibility != Visibility::Default).then(|| global.visibility.name()),
            global.dll_storage.map(|storage| storage.name()),
        ];
        words.into_iter().flatten().for_each(|word| self.word(word));
    }

    /// What a variable, an alias and an ifunc start with.
    fn value_head(&mut self, global: &Global) {
        self.name("@", global.name);
        self.text(" = ");
        self.linkage(global);
        match global.thread_local {
            None => {}
            Some(TlsModel::General) => self.word("thread_local"),
            Some(model) => put!(self, "thread_local({model}) "),
        }
        global.unnamed_addr.into_iter().for_each(|unnamed| self.word(unnamed.name()));
    }

    /// The section, partition, comdat and alignment, each after `separator`.
    fn placement(&mut self, separator: &str, global: &Global) {
        for (key, value) in
            [("section", global.section), ("partition", global.partition)].into_iter().filter(|key| key.1.is_some())
        {
            self.keyed_string(&format!("{separator}{key} "), value);
        }
        if let Some(comdat) = global.comdat {
            put!(self, "{separator}comdat");
            if global.name != comdat.into() {
                self.name("($", comdat.into());
                self.text(")");
            }
        }
        global.align.into_iter().for_each(|align| put!(self, "{separator}align {}", align.bytes()));
    }

    fn variable(&mut self, global: &Global, variable: &Variable) {
        self.value_head(global);
        if global.address_space != 0 {
            put!(self, "addrspace({}) ", global.address_space);
        }
        self.text(if variable.externally_initialized { "externally_initialized " } else { "" });
        self.word(if variable.is_constant { "constant" } else { "global" });
        match variable.initializer {
            Some(value) => self.typed_constant(value),
            None => self.ty(global.ty),
        }
        self.keyed_string(", code_model ", variable.code_model);
        variable.sanitizers.iter().for_each(|sanitizer| put!(self, ", {sanitizer}"));
        self.placement(", ", global);
        self.attachments(", ", global.attachments);
        self.attrs(variable.attrs);
    }

    /// A calling convention other than C's, with a space before it.
    pub(super) fn convention(&mut self, convention: CallConv) {
        match convention.name() {
            _ if convention == CallConv::default() => {}
            Some(name) => put!(self, " {name}"),
            None => put!(self, " cc {}", convention.0),
        }
    }

    /// The address space of a function or a callee, with a space before it, unless it goes without saying.
    pub(super) fn code_space(&mut self, space: u32) {
        if space != 0 || self.module.is_some_and(|module| module.info.data_layout.program_space != 0) {
            put!(self, " addrspace({space})");
        }
    }

    fn function_head(&mut self, id: GlobalId, global: &Global, function: &'a Function) {
        let Some(signature) = self.ctx.types.signature(global.ty) else { return self.name("define @", global.name) };
        if let Some(body) = function.body.as_ref().filter(|_| self.function.is_none_or(|entered| entered.0 != id)) {
            self.enter(id, body);
        }
        let is_definition = function.body.is_some();
        self.text(if is_definition { "define" } else { "declare" });
        if !is_definition {
            self.attachments(" ", global.attachments);
        }
        self.text(" ");
        self.linkage(global);
        self.out.pop();
        self.convention(function.convention);
        self.attrs(function.attrs.result);
        self.text(" ");
        self.ty(signature.result);
        self.name(" @", global.name);
        self.text("(");
        self.list(self.ctx.types.lists[signature.params].iter().enumerate(), |printer, (index, &ty)| {
            printer.ty(ty);
            printer.attrs(printer.ctx.param_attrs(&function.attrs, index));
            if is_definition {
                printer.text(" ");
                printer.value(Value::param(index));
            }
        });
        self.close_params(signature.variadic, signature.params.is_empty());
        global.unnamed_addr.into_iter().for_each(|unnamed| self.detail(|printer| put!(printer, " {unnamed}")));
        self.code_space(global.address_space);
        self.attrs(function.attrs.function);
        self.detail(|printer| printer.placement(" ", global));
        function.preferred_align.into_iter().for_each(|align| put!(self, " prefalign({})", align.bytes()));
        self.keyed_string(" gc ", function.gc);
        self.keyed_constant(" prefix ", function.prefix);
        self.keyed_constant(" prologue ", function.prologue);
        self.keyed_constant(" personality ", function.personality);
        if is_definition {
            self.attachments(" ", global.attachments);
        }
    }

    pub(super) fn function(&mut self) {
        let Some((id, body)) = self.function else { return };
        self.line(LineKind::Header);
        self.global_head(id);
        self.text(" {");
        for (index, &block) in body.layout.iter().enumerate() {
            if index > 0 || !self.numbering.entry_is_implied {
                self.text(if index > 0 { "\n" } else { "" });
                self.line(LineKind::Label(block));
                self.naming(block.into(), |printer| {
                    printer.name("", printer.numbering.name(block.into()));
                    printer.text(":");
                });
            }
            // What stands in for a missing terminator has no text.
            for &inst in
                body[block].insts.iter().filter(|&&inst| !body[inst].op.is_invalid() || !body[inst].span.is_empty())
            {
                self.line(LineKind::Inst(inst));
                self.text(if body[inst].op.is_debug_record() { "    " } else { "  " });
                self.inst(inst);
            }
        }
        self.line(LineKind::Close);
        self.text("}");
    }
}
