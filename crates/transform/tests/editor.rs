//! The function editor's deferred edits. The tests of `phiddle-passes` exercise its helpers.

use phiddle_ir::{Context, Inst, InstId, Name, Opcode, TypeId, Value};
use phiddle_transform::{FunctionEditor, InsertPoint, ModuleEditor};
use phiddle_verify::Document;

/// Applies `edit` to a small function, given its `add` and `ret`. Returns the new instructions if there was an edit.
fn edit_function(edit: impl FnOnce(&mut Context, &mut FunctionEditor, [InstId; 2])) -> Option<Vec<String>> {
    let mut document = Document::new("define i8 @f(i8 %x) {\n  %sum = add i8 %x, 0\n  ret i8 %sum\n}");
    let mut module = ModuleEditor::new(document.module().clone());
    let (ctx, function) = (document.ctx_mut(), module.bodies().next().unwrap().0);
    let mut editor = module.edit_function(function).unwrap();
    let insts = editor.inst_ids().collect::<Vec<_>>().try_into().unwrap();
    edit(ctx, &mut editor, insts);
    module.finish_function(ctx, function, editor).then(|| {
        let text = phiddle_text::Printer::new(ctx, &module).module_text();
        text.lines().filter_map(|line| line.strip_prefix("  ")).map(str::to_owned).collect()
    })
}

fn insert_freeze(ctx: &mut Context, editor: &mut FunctionEditor, point: InsertPoint, name: &str, origin: InstId) {
    let name = editor.derive_name(ctx, Name::NONE, name);
    editor.insert(point, Inst { name, ..Inst::new(Opcode::Freeze, TypeId::I8) }, &[origin.into()], origin);
}

#[test]
fn insertions_are_ordered_by_point_and_then_by_call() {
    let lines = edit_function(|ctx, editor, [add, ret]| {
        let block = editor.layout[0];
        insert_freeze(ctx, editor, InsertPoint::BlockEnd(block), "end", add);
        insert_freeze(ctx, editor, InsertPoint::Before(ret), "first", add);
        insert_freeze(ctx, editor, InsertPoint::Before(ret), "second", add);
        insert_freeze(ctx, editor, InsertPoint::After(add), "after", add);
        insert_freeze(ctx, editor, InsertPoint::Before(add), "before", add);
        insert_freeze(ctx, editor, InsertPoint::BlockStart(block), "start", add);
        assert_eq!(editor[block].insts, [add, ret]);
    });
    let names: Vec<_> = lines.iter().flatten().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(names, ["%start", "%before", "%sum", "%after", "%first", "%second", "%end", "ret"]);
}

#[test]
fn a_replacement_applies_to_inserted_instructions() {
    let lines = edit_function(|ctx, editor, [add, _]| {
        editor.replace(add, Value::param(0));
        insert_freeze(ctx, editor, InsertPoint::After(add), "frozen", add);
    });
    assert_eq!(lines.unwrap(), ["%frozen = freeze i8 %x", "ret i8 %x"]);
}

#[test]
fn a_function_is_unchanged_after_a_rollback() {
    let lines = edit_function(|ctx, editor, [add, ret]| {
        let checkpoint = editor.create_checkpoint(ctx);
        insert_freeze(ctx, editor, InsertPoint::Before(ret), "frozen", add);
        editor.commit(ctx);
        editor.remove(add);
        editor.roll_back(checkpoint);
    });
    assert_eq!(lines, None);
}
