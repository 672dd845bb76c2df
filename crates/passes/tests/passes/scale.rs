//! The passes do near-linear work on the shapes that invite quadratic work.
//!
//! Work is measured as the number and the total size of allocations, which are deterministic. A scan that allocates
//! nothing is not measured.

use phiddle_passes::{FunctionPassContext, Pass, Registry, Step};

use crate::support::{Run, repeated};

/// The smaller size of each input. The larger is four times that.
const BASE_COUNT: usize = 1000;
/// The most that work may grow between the two sizes. Linear work grows 4 times, and quadratic work 16 times.
const MAX_GROWTH: u64 = 6;

/// Calls `run` with both sizes, and compares what the pipelines allocated.
fn assert_linear(run: impl Fn(usize) -> Run) {
    let [small, large] = [BASE_COUNT, 4 * BASE_COUNT].map(|count| run(count).allocations);
    assert!(
        large.count_total <= MAX_GROWTH * small.count_total && large.bytes_total <= MAX_GROWTH * small.bytes_total,
        "superlinear work: {small:?} grows to {large:?}"
    );
}

#[test]
#[should_panic(expected = "superlinear work")]
fn a_pass_that_recounts_uses_at_each_instruction_exceeds_the_bound() {
    fn recount_uses(pass: &mut FunctionPassContext) {
        let used_count = pass.editor.inst_ids().filter(|&inst| pass.editor.use_counts()[inst] > 0).count();
        pass.remarks.emit_missed(None, || format!("{used_count} instructions are used"));
    }
    const QUADRATIC: Pass = Pass::new_function_pass("quadratic", "", recount_uses, "");
    assert_linear(|count| {
        let text = format!("define void @f() {{\n{}ret void\n}}", "fence seq_cst\n".repeat(count));
        Run::with_registry(&text, &Registry::new(&[QUADRATIC]), &[Step { pass: &QUADRATIC.info, argument: None }])
    });
}

const BOTH: &str = "promote-i1,invert-branches";

#[test]
fn many_switches_share_a_default_with_a_phi() {
    assert_linear(|count| {
        let blocks = repeated(count, |i| {
            format!("b{i}:\nswitch i1 %c, label %end [i1 true, label %b{} i1 false, label %end], !prof !0\n", i + 1)
        });
        let entries = repeated(count, |i| format!("[{i}, %b{i}], [{i}, %b{i}], "));
        let text = format!(
            "define i32 @f(i1 %c) {{\n{blocks}b{count}:\nbr label %end\nend:\n%r = phi i32 {entries}[0, %b{count}]
        ret i32 %r\n}}
         !0 = !{{!\"branch_weights\", i32 0, i32 9, i32 1}}"
        );
        let run = Run::new(&text, BOTH);
        assert_eq!(run.changes(), 2 * count);
        let after = run.bodies()[1];
        assert_eq!(after.incoming(after[after.layout[count + 1]].insts[0]).len(), count + 1);
        run
    });
}

#[test]
fn one_block_uses_one_bit_many_times() {
    assert_linear(|count| {
        let text = format!("define void @f(i1 %c, ptr %p) {{\n{}ret void\n}}", "store i1 %c, ptr %p\n".repeat(count));
        let run = Run::new(&text, BOTH);
        assert_eq!(run.changes(), count);
        run
    });
}

const TRACE_PASSES: &str = "predict-branches,invert-branches,tail-duplicate<1000000>,layout-traces";

#[test]
fn a_wide_switch_meets_in_a_block_that_is_copied() {
    assert_linear(|count| {
        let cases = repeated(count, |i| format!("i32 {i}, label %b{i} "));
        let blocks = repeated(count, |i| format!("b{i}:\nbr label %end\n"));
        let entries = repeated(count, |i| format!(", [{i}, %b{i}]"));
        let text = format!(
            "define i32 @f(i32 %n) {{\nentry:\nswitch i32 %n, label %end [{cases}]\n{blocks}end:
         %r = phi i32 [0, %entry]{entries}\nret i32 %r\n}}"
        );
        let run = Run::new(&text, TRACE_PASSES);
        assert_eq!(run.bodies()[1].layout.len(), count + 3);
        run
    });
}

/// One long trace with a side entrance at every block, whose values are used by `user` at the end.
fn diamonds(count: usize, user: impl Fn(usize) -> String) -> Run {
    let blocks = repeated(count, |i| {
        let next = i + 1;
        format!(
            "b{i}:\n%v{i} = xor i1 %c, %c\nbr i1 %v{i}, label %b{next}, label %s{i}, !prof !0\ns{i}:
            br label %b{next}\n"
        )
    });
    let text = format!(
        "define void @f(i1 %c, ptr %p) {{\n{blocks}b{count}:\n{}ret void\n}}
        !0 = !{{!\"branch_weights\", i32 9, i32 1}}",
        repeated(count, user)
    );
    Run::new(&text, TRACE_PASSES)
}

#[test]
fn a_long_tail_is_copied() {
    assert_linear(|count| {
        let run = diamonds(count, |_| String::new());
        assert_eq!(run.bodies()[1].layout.len(), 3 * count + 1);
        run
    });
}

#[test]
fn a_copy_that_needs_quadratically_many_phis_is_declined() {
    assert_linear(|count| {
        let run = diamonds(count, |i| format!("store i1 %v{i}, ptr %p\n"));
        assert!(run.remarks.iter().any(|remark| remark.message.contains("too many phis")));
        assert_eq!(run.bodies()[1].layout.len(), 2 * count + 1);
        run
    });
}

#[test]
fn a_value_of_a_copied_dispatch_block_is_merged_in_every_case() {
    assert_linear(|count| {
        let cases = repeated(count, |i| format!("i32 {i}, label %b{i} "));
        let blocks = repeated(count, |i| format!("b{i}:\nstore i32 %op, ptr %p\nbr label %next\n"));
        let text = format!(
            "define void @f(ptr %p) {{\nentry:\nbr label %next\nnext:\n%op = load i32, ptr %p
         switch i32 %op, label %end [{cases}]\n{blocks}end:\nret void\n}}"
        );
        let run = Run::new(&text, "tail-duplicate");
        let after = run.bodies()[1];
        assert_eq!(after.layout.iter().flat_map(|&block| after.phis(block)).count(), count);
        run
    });
}

#[test]
fn one_switch_enters_many_loops_that_need_preheaders() {
    assert_linear(|count| {
        let cases = repeated(count, |i| format!("i32 {i}, label %b{i} "));
        let loops = repeated(count, |i| format!("b{i}:\n%v{i} = mul i32 %n, {i}\nbr i1 %c, label %b{i}, label %end\n"));
        let text = format!(
            "define void @f(i32 %n, i1 %c) {{\nswitch i32 %n, label %end [{cases}]\n{loops}end:\nret void
    }}"
        );
        let run = Run::new(&text, "licm");
        assert_eq!(run.bodies()[1].layout.len(), 2 * count + 2);
        run
    });
}

#[test]
fn a_wide_phi_gets_one_more_edge_in_each_round_of_sccp() {
    assert_linear(|count| {
        let loops = repeated(count, |i| {
            let next = i + 1;
            format!(
                "b{i}:\nbr label %h{i}\nh{i}:\n%i{i} = phi i8 [0, %b{i}], [1, %h{i}]
            switch i8 %i{i}, label %b{next} [i8 0, label %h{i} i8 2, label %end]\n"
            )
        });
        let entries = repeated(count, |i| format!("[7, %h{i}], "));
        let end = format!("b{count}:\nbr label %end\nend:\n%r = phi i32 {entries}[7, %b{count}]\nret i32 %r");
        let run = Run::new(&format!("define i32 @f() {{\n{loops}{end}\n}}"), "sccp");
        assert!(run.output().contains("ret i32 7"));
        run
    });
}

#[test]
fn a_large_constant_is_not_copied_to_its_loads() {
    let copy = |len: usize| {
        let text = format!(
            "@g = constant [{len} x i8] c\"{}\"\ndefine [{len} x i8] @f() {{
            %v = load [{len} x i8], ptr @g\nret [{len} x i8] %v\n}}",
            "a".repeat(len)
        );
        Run::new(&text, "instsimplify").changes()
    };
    assert_eq!([copy(100), copy(10_000)], [1, 0]);
}

#[test]
fn aliases_that_double_at_each_link_are_not_written_out() {
    let alias = |i| format!("@a{} = alias i8, getelementptr (i8, ptr @a{i}, i64 ptrtoint (ptr @a{i} to i64))\n", i + 1);
    let text = format!("@a0 = global i8 0\n{}define ptr @f() {{\nret ptr @a100\n}}", repeated(100, alias));
    let run = Run::new(&text, "resolve-aliases");
    assert!(run.changes() > 0 && run.output().len() < 20 * text.len());
    assert!(run.remarks.iter().any(|remark| remark.message.contains("too large to write out")));
}
