//! Single loops and nests whose answers are known.

use phiddle_protocol::loops::Conflict::{self, Dependent, Independent, MayDepend};
use phiddle_protocol::loops::Monotonicity::{Invariant, Monotonic, Unknown};
use phiddle_protocol::loops::{Dependence, Nests};

use crate::analyse;

fn report(text: &str) -> Nests {
    analyse(text, &[], |analysis| analysis.report())
}

/// The blocks of a loop whose counter `%NAME` goes from 0 to `trips` less one, and that goes on to `NAME.done`.
fn counted(name: &str, from: &str, trips: &str, body: &str) -> String {
    format!(
        "br label %{name}.loop\n{name}.loop:\n%{name} = phi i64 [0, %{from}], [%{name}.next, %{name}.latch]\n{body}
        br label %{name}.latch\n{name}.latch:\n%{name}.next = add nuw nsw i64 %{name}, 1
        %{name}.more = icmp slt i64 %{name}.next, {trips}
        br i1 %{name}.more, label %{name}.loop, label %{name}.done\n{name}.done:\n"
    )
}

fn function(blocks: &str) -> String {
    format!("define void @f(ptr %a, ptr %b, i64 %n, i1 %c) {{\nentry:\n{blocks}\nret void\n}}")
}

/// One loop that stores a byte at the offset `%x`.
fn storing(trips: &str, offset: &str) -> Nests {
    report(&function(&counted(
        "k",
        "entry",
        trips,
        &format!("{offset}\n%p = getelementptr i8, ptr %a, i64 %x\nstore i8 7, ptr %p"),
    )))
}

fn levels(dependence: &Dependence) -> Vec<&str> {
    dependence.levels.iter().map(|level| level.distance.as_deref().unwrap_or(&level.direction)).collect()
}

const HUGE: &str = "2305843009213693952";

#[test]
fn a_toggle_is_not_monotonic_and_collides_with_itself() {
    for offset in ["%x = urem i64 %k, 2", "%x = srem i64 %k, 2", "%x = and i64 %k, 1"] {
        let nests = storing("6", offset);
        let (access, dependence) = (&nests.accesses[0], &nests.dependences[0]);
        assert_eq!(access.expression, "(zext i1 {false,+,true}<%k.loop> to i64)");
        assert_eq!((access.signed.verdict, access.signed.blame.as_ref()), (Unknown, Some(&access.expression)));
        assert_eq!(access.signed.witness.as_ref().unwrap().offsets, ["0", "1", "0"]);
        assert_eq!(dependence.answer, MayDepend);
        assert_eq!(dependence.collision.as_deref(), Some("iterations 0 and 2 both touch byte 0"));
        assert_eq!(dependence.unguarded.as_deref(), Some("independent, by the strong SIV test"));
    }
    let words = storing("6", "%bit = urem i64 %k, 2\n%x = mul i64 %bit, 4");
    assert_eq!(words.accesses[0].expression, "(4 * (zext i1 {false,+,true}<%k.loop> to i64))");
    assert_eq!(words.dependences[0].answer, MayDepend);
}

#[test]
fn a_huge_stride_wraps_first_as_signed_and_then_as_unsigned() {
    let cases = [
        ("4", "mul", "<nuw><nsw>", [Monotonic, Monotonic], Independent),
        ("5", "mul", "<nuw>", [Unknown, Monotonic], Independent),
        ("6", "mul", "<nuw>", [Unknown, Monotonic], Independent),
        ("9", "mul", "", [Unknown, Unknown], MayDepend),
        ("6", "mul nsw", "<nuw><nsw>", [Monotonic, Monotonic], Independent),
    ];
    for (trips, op, flags, verdicts, answer) in cases {
        let nests = storing(trips, &format!("%x = {op} i64 %k, {HUGE}"));
        let access = &nests.accesses[0];
        assert_eq!(access.expression, format!("{{0,+,{HUGE}}}{flags}<%k.loop>"));
        assert_eq!([access.signed.verdict, access.unsigned.verdict], verdicts, "{trips} {op}");
        assert_eq!(nests.dependences[0].answer, answer, "{trips} {op}");
        assert_eq!(nests.loops[0].backedges, Some((trips.parse::<u8>().unwrap() - 1).to_string()));
    }
    let nine = storing("9", &format!("%x = mul i64 %k, {HUGE}"));
    assert_eq!(nine.accesses[0].signed.witness.as_ref().unwrap().iterations, ["2", "3", "4"]);
    assert_eq!(nine.dependences[0].collision.as_deref(), Some("iterations 0 and 8 both touch byte 0"));
}

#[test]
fn a_wrapping_loop_meets_a_second_loop() {
    let first = counted(
        "k",
        "entry",
        "6",
        &format!("%x = mul i64 %k, {HUGE}\n%p = getelementptr i8, ptr %a, i64 %x\nstore i8 7, ptr %p"),
    );
    let second = counted("j", "k.done", "2", "%q = getelementptr i8, ptr %a, i64 %j\nstore i8 8, ptr %q");
    let nests = report(&function(&(first + &second)));
    let across = nests.dependences.iter().find(|it| it.source != it.sink).unwrap();
    assert_eq!((across.answer, across.test.as_deref()), (Dependent, Some("RDIV")));
}

#[test]
fn narrow_counters_wrap() {
    let nests = storing("9", "%t = trunc i64 %k to i8\n%m = mul i8 %t, 32\n%x = sext i8 %m to i64");
    assert_eq!(nests.accesses[0].expression, "(sext i8 {0,+,32}<%k.loop> to i64)");
    assert_eq!((nests.accesses[0].signed.verdict, nests.dependences[0].answer), (Unknown, MayDepend));
    let crossing = storing("9", "%t = trunc i64 %k to i8\n%m = sub nsw i8 %t, 4\n%x = zext i8 %m to i64");
    assert_eq!(crossing.accesses[0].signed.witness.as_ref().unwrap().offsets, ["254", "255", "0"]);
    let open = storing("%n", "%t = trunc i64 %k to i32\n%x = sext i32 %t to i64");
    assert_eq!((open.accesses[0].signed.verdict, &open.accesses[0].signed.witness), (Unknown, &None));
    let late = storing("3000000000", "%t = trunc i64 %k to i32\n%x = sext i32 %t to i64");
    assert_eq!(late.accesses[0].signed.witness.as_ref().unwrap().iterations[2], "2147483648");
}

#[test]
fn a_counter_is_monotonic_and_a_constant_invariant() {
    let counter = storing("%n", "%x = add i64 %k, 0");
    assert_eq!(
        (&*counter.accesses[0].expression, counter.accesses[0].signed.verdict),
        ("{0,+,1}<nuw><nsw><%k.loop>", Monotonic)
    );
    assert_eq!(counter.dependences[0].answer, Independent);
    assert_eq!(counter.loops[0].backedges.as_deref(), Some("(0 smax (-1 + %n))"));
    let constant = storing("%n", "%x = add i64 3, 0");
    assert_eq!((&*constant.accesses[0].expression, constant.accesses[0].signed.verdict), ("3", Invariant));
    assert_eq!((constant.dependences[0].answer, levels(&constant.dependences[0])), (Dependent, vec!["*"]));
}

#[test]
fn a_flag_speaks_only_for_the_values_that_depend_on_it() {
    let twin = format!("%unused = mul nsw i64 %k, {HUGE}\n%x = mul i64 %k, {HUGE}");
    assert_eq!(storing("6", &twin).accesses[0].signed.verdict, Unknown);
    let frozen = format!("%m = mul nsw i64 %k, {HUGE}\n%x = freeze i64 %m");
    assert_eq!(storing("6", &frozen).accesses[0].signed.verdict, Unknown);
}

/// Two loops of 10 iterations around a store to `%x` and a load from `%y`, in `i32`s.
fn nested(subscripts: &str) -> Nests {
    let accesses = "%p = getelementptr inbounds i32, ptr %a, i64 %x\nstore i32 0, ptr %p
        %q = getelementptr inbounds i32, ptr %a, i64 %y\n%v = load i32, ptr %q";
    report(&function(&counted("i", "entry", "10", &counted("j", "i.loop", "10", &format!("{subscripts}\n{accesses}")))))
}

#[test]
fn loops_may_differ_in_direction_but_need_a_regular_start() {
    let nests = nested("%x = sub i64 %i, %j\n%odd = and i64 %i, 1\n%y = add nsw i64 %odd, %j");
    assert_eq!(nests.accesses[0].expression, "{{0,+,4}<nsw><%i.loop>,+,-4}<nsw><%j.loop>");
    assert_eq!(nests.accesses.iter().map(|it| it.signed.verdict).collect::<Vec<_>>(), [Monotonic, Unknown]);
    let product = nested("%x = mul i64 %i, %j\n%y = mul i64 %j, %j");
    assert_eq!(product.accesses[1].expression, "{0,+,4,+,8}<nuw><nsw><%j.loop>");
    assert!(product.accesses.iter().all(|access| access.signed.verdict == Monotonic));
}

#[test]
fn each_test_gives_its_answer() {
    let row = "%r = mul i64 %i, 100\n%x = add i64 %r, %j";
    let cases: [(&str, Conflict, &str, &[&str], &str); 9] = [
        ("%x = add i64 1, 0\n%y = add i64 2, 0", Independent, "ZIV", &[], "flow"),
        ("%x = add i64 %j, 2\n%y = add i64 %j, 0", Dependent, "strong SIV", &["*", "2"], "flow"),
        ("%x = add i64 %i, 0\n%y = add i64 %i, 3", Dependent, "strong SIV", &["3", "*"], "anti"),
        ("%x = add i64 %j, 10\n%y = add i64 %j, 0", Independent, "strong SIV", &[], "flow"),
        ("%x = add i64 %j, 0\n%y = add i64 0, 0", Dependent, "weak SIV", &["*", "<="], "flow"),
        ("%x = add i64 %j, 0\n%y = sub i64 9, %j", Dependent, "weak SIV", &["*", "<>"], "flow"),
        ("%s = add i64 %i, %j\n%x = shl i64 %s, 1\n%y = or i64 %x, 1", Independent, "GCD", &[], "flow"),
        (&format!("{row}\n%y = add i64 %x, -99"), MayDepend, "Banerjee", &["1", "-1"], "flow"),
        ("%m = shl nsw i64 %n, 1\n%x = add nsw i64 %m, 1\n%y = shl i64 %j, 1", Independent, "GCD", &[], "flow"),
    ];
    for (subscripts, answer, test, expected, kind) in cases {
        let nests = nested(subscripts);
        let found = nests.dependences.iter().find(|it| it.source != it.sink).unwrap();
        assert_eq!(
            (found.answer, found.test.as_deref(), &levels(found)[..], &*found.kind),
            (answer, Some(test), expected, kind),
            "{subscripts}"
        );
    }
}

#[test]
fn sizes_and_bases_count() {
    let wide = report(&function(&counted(
        "k",
        "entry",
        "9",
        "%p = getelementptr i8, ptr %a, i64 %k\nstore i16 7, ptr %p\nstore i8 0, ptr %b",
    )));
    assert_eq!((wide.dependences[0].answer, levels(&wide.dependences[0])), (Dependent, vec!["<>"]));
    assert_eq!(wide.dependences[1].reason, "`%a` and `%b` may alias: they may point into the same object");
    let apart = function(&counted("k", "entry", "9", "%v = load i8, ptr %a\nstore i8 %v, ptr %b"))
        .replace("ptr %b,", "ptr noalias %b,");
    assert!(report(&apart).dependences.iter().all(|it| it.source == it.sink));
}

const HALVES: &str = "define void @f(ptr %a, i32 %n) {\nentry:\nbr label %test\ntest:
    %i = phi i32 [0, %entry], [%next, %body]
    %more = icmp slt i32 %i, %n\nbr i1 %more, label %body, label %done\nbody:
    %p = getelementptr inbounds i32, ptr %a, i32 %i
    %q = getelementptr inbounds i32, ptr %p, i32 %n\n%v = load i32, ptr %q\nstore i32 %v, ptr %p\n%next = add i32 %i, 1
    br label %test\ndone:\nret void\n}";

#[test]
fn a_symbolic_bound_keeps_two_halves_apart_and_can_be_set() {
    let nests = report(HALVES);
    assert_eq!(
        (nests.loops[0].backedges.as_deref(), &nests.symbols[..]),
        (Some("(0 smax %n)"), &["%n".to_owned()][..])
    );
    assert_eq!(nests.loops[0].recurrences[0].expression, "{0,+,1}<nuw><nsw><%test>");
    assert!(nests.dependences.iter().all(|it| it.answer == Independent));
    let (set, plot) = analyse(HALVES, &[("%n".into(), 3)], |analysis| (analysis.report(), analysis.plot(0)));
    assert_eq!(set.loops[0].backedges.as_deref(), Some("3"));
    assert_eq!(plot.points.iter().map(|point| &*point.offsets[0]).collect::<Vec<_>>(), ["12", "16", "20"]);
    assert_eq!(analyse(HALVES, &[], |analysis| analysis.plot(0)).assumed, ["%n = 8"]);
}

#[test]
fn a_pointer_goes_on_from_where_an_inner_loop_left_it() {
    let inner = counted(
        "j",
        "i.loop",
        "10",
        "%p = phi ptr [%row, %i.loop], [%q, %j.latch]\nstore i32 0, ptr %p
        %q = getelementptr inbounds i32, ptr %p, i64 1",
    );
    let nests = report(&function(&counted(
        "i",
        "entry",
        "%n",
        &format!("%row = phi ptr [%a, %entry], [%q, %i.latch]\n{inner}"),
    )));
    assert_eq!(nests.accesses[0].expression, "{{0,+,40}<nuw><nsw><%i.loop>,+,4}<nuw><nsw><%j.loop>");
    assert_eq!((&*nests.accesses[0].base, nests.dependences[0].answer), ("%a", Independent));
}

#[test]
fn huge_functions_are_analysed_within_limits() {
    let access = |at: usize| format!("%p{at} = getelementptr i8, ptr %a, i64 %k{at}\nstore i8 0, ptr %p{at}\n");
    let from =
        |at: usize, suffix: &str| at.checked_sub(1).map_or("entry".to_owned(), |before| format!("k{before}.{suffix}"));
    let row: String = (0..3000).map(|at| counted(&format!("k{at}"), &from(at, "done"), "%n", &access(at))).collect();
    let nests = report(&function(&row));
    assert!(nests.accesses.iter().all(|access| access.signed.verdict == Monotonic) && !nests.notes.is_empty());
    let nest = (0..1000)
        .rev()
        .fold(String::new(), |inner, at| counted(&format!("k{at}"), &from(at, "loop"), "9", &(access(at) + &inner)));
    assert_eq!(report(&function(&nest)).loops[999].depth, 1000);
}

#[test]
fn many_accesses_come_before_many_latches() {
    let each = |line: fn(usize) -> String| (0..3000).map(line).collect::<String>();
    let (entries, stores) = (each(|at| format!(", [%j, %b{at}]")), each(|_| "store i8 0, ptr %p\n".to_owned()));
    let (cases, latches) = (each(|at| format!("i64 {at}, label %b{at} ")), each(|at| format!("b{at}:\nbr label %h\n")));
    let nests = report(&function(&format!(
        "br label %h\nh:\n%i = phi i64 [0, %entry]{entries}, [%j, %pick]\n%j = add i64 %i, 1\n%k = and i64 %i, 3
        %p = getelementptr i8, ptr %a, i64 %k\n{stores}%more = icmp ult i64 %i, 9
        br i1 %more, label %pick, label %done\npick:\nswitch i64 %n, label %h [{cases}]\n{latches}done:\n"
    )));
    assert!(nests.accesses.iter().all(|access| access.signed.witness.is_some()));
}

#[test]
fn a_trip_count_is_available_as_a_number() {
    let document = phiddle_verify::Document::new(function(&counted("k", "entry", "%n", "")));
    let (function, body) = document.module().bodies().next().unwrap();
    let view = phiddle_analysis::FunctionView { ctx: document.ctx(), module: document.module(), function, body };
    let known_values = [(phiddle_ir::Value::param(2), 10)].into_iter().collect();
    let evolution = phiddle_analysis::scev::ScalarEvolution::new(view, known_values);
    let info = evolution.get_cached_backedge_taken_info(body.layout[1]).unwrap();
    assert_eq!(info.exact.as_ref().unwrap().as_constant(), Some(9));
}
