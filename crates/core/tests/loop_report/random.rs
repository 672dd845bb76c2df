//! Seeded random nests on narrow types, run in the interpreter. No claim may be contradicted by what happens there.

use std::collections::BTreeMap;

use phiddle_interpreter::{Interpreter, Limits, Options, Termination};
use phiddle_protocol::loops::{Conflict, Monotonicity, Nests};
use phiddle_verify::Document;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::analyse;

struct Writer {
    random: TestRng,
    text: String,
    formats: String,
    ty: &'static str,
    /// The values that dominate this point.
    values: Vec<String>,
    /// The loops around it.
    around: Vec<usize>,
    loops: usize,
    accesses: usize,
}

impl Writer {
    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.random.next_u32() as usize % items.len()].clone()
    }

    fn emit(&mut self, inst: String) -> String {
        let name = format!("%v{}", self.text.len());
        self.text += &format!("{name} = {inst}\n");
        name
    }

    fn value(&mut self, depth: u32) -> String {
        let (ty, small) = (self.ty, self.pick(&[0, 0, 1, 1, 2, 3, 4, 5, 7, -1, -2, 12, 15, -16]));
        let op =
            self.pick(&["add", "add", "add nsw", "add nuw", "sub", "sub nsw", "mul", "mul nsw", "and", "or", "xor"]);
        let by = self.pick(&["shl", "shl nsw", "lshr", "ashr", "udiv", "urem", "sdiv", "srem"]);
        let inst = match self.pick(&[0, 1, 1, 2, 2, 2, 2, 3, 3, 4][..if depth == 0 { 3 } else { 10 }]) {
            0 => return small.to_string(),
            1 => return self.pick(&self.values.clone()),
            2 => format!("{op} {ty} {}, {}", self.value(depth - 1), self.value(0)),
            3 => format!("{by} {ty} {}, {}", self.value(depth - 1), self.pick(&[1, 2, 3])),
            _ => format!(
                "call {ty} @llvm.{}({ty} {}, {ty} {small})",
                self.pick(&["smax", "umin", "smin"]),
                self.value(depth - 1)
            ),
        };
        self.emit(inst)
    }

    /// Prints a tag, a number and the iteration of each loop around.
    fn trace(&mut self, tag: String, number: &str) {
        let (marks, counters) = (" %d".repeat(self.around.len()), self.around.iter().map(|id| format!(", i32 %k{id}")));
        let (format, counters) = (format!("{tag} %ld{marks}"), counters.collect::<String>());
        let name = format!("@format{}", self.text.len());
        self.formats += &format!("{name} = constant [{} x i8] c\"{format}\\0A\\00\"\n", format.len() + 2);
        self.text += &format!("call i32 (ptr, ...) @printf(ptr {name}, i64 {number}{counters})\n");
    }

    fn access(&mut self) {
        let (index, ty, id) = (self.value(2), self.ty, self.accesses);
        let (cast, flag) = (self.pick(&["sext", "zext"]), self.pick(&["", "inbounds"]));
        let (stride, size) = (self.pick(&[1, 2, 4, 4]), self.pick(&[8, 8, 16, 32]));
        let wide = self.emit(format!("{cast} {ty} {index} to i64"));
        let (pointer, offset) = (
            self.emit(format!("getelementptr {flag} [{stride} x i8], ptr %base, i64 {wide}")),
            self.emit(format!("mul i64 {wide}, {stride}")),
        );
        self.text += &format!("store i{size} 0, ptr {pointer}, align 1\n");
        self.trace(format!("access {id}"), &offset);
        self.accesses += 1;
    }

    fn nest(&mut self, depth: u32) {
        let (id, ty, known) = (self.loops, self.ty, self.values.len());
        self.loops += 1;
        let (start, bound, step) =
            (self.value(1), self.value(1), self.pick(&["1", "1", "1", "-1", "2", "3", "-4", "%n"]));
        let predicate = self.pick(&["slt", "slt", "ult", "ne", "ne", "sle", "ule", "sgt", "uge", "eq"]);
        let (flag, tests_first, drift) = (self.pick(&["", "", "nsw", "nuw"]), self.pick(&[true, false]), self.value(0));
        let test = |counter: &str, stay: &str| {
            format!(
                "%c{id} = icmp {predicate} {ty} {counter}, {bound}\nbr i1 %c{id}, label %{stay}{id}, label %done{id}\n"
            )
        };
        if self.pick(&[true, false, false]) {
            self.text += &format!(
                "%g{id} = icmp {predicate} {ty} {start}, {bound}\nbr i1 %g{id}, label %pre{id}, label %skip{id}\n"
            );
        } else {
            self.text += &format!("br label %pre{id}\n");
        }
        self.text += &format!(
            "pre{id}:\nbr label %head{id}\nhead{id}:\n%k{id} = phi i32 [0, %pre{id}], [%k{id}.next, %latch{id}]
            %i{id} = phi {ty} [{start}, %pre{id}], [%i{id}.next, %latch{id}]
            %s{id} = phi {ty} [1, %pre{id}], [%s{id}.next, %latch{id}]\n"
        );
        self.around.push(id);
        self.trace(format!("head {id}"), "0");
        self.text += &if tests_first { test(&format!("%i{id}"), "body") } else { format!("br label %body{id}\n") };
        self.text += &format!("body{id}:\n");
        self.values.extend(["i", "i", "i", "s"].map(|name| format!("%{name}{id}")));
        for _ in 0..2 {
            if depth > 0 && self.pick(&[true, false]) { self.nest(depth - 1) } else { self.access() }
        }
        let drift = self.pick(&[drift, format!("%i{id}")]);
        self.text += &format!(
            "br label %latch{id}\nlatch{id}:\n%k{id}.next = add i32 %k{id}, 1
            %i{id}.next = add {flag} {ty} %i{id}, {step}
            %s{id}.next = add {ty} %s{id}, {drift}\n"
        );
        self.text += &if tests_first { format!("br label %head{id}\n") } else { test(&format!("%i{id}.next"), "head") };
        self.text += &format!("done{id}:\n");
        self.values.truncate(known);
        self.around.pop();
        self.values.push(format!("%i{id}"));
        if !self.around.is_empty() {
            self.access();
        }
        self.values.pop();
        self.text += &format!("br label %skip{id}\nskip{id}:\n");
    }
}

/// The iterations and the offset of each run of an access, or the iterations of each run of a header.
type Trace = BTreeMap<(String, usize), Vec<(Vec<i64>, i64)>>;

fn run(text: &str, n: i8) -> Option<Trace> {
    let document = Document::new(text);
    let limits = Limits { steps: 20_000, ..Limits::default() };
    let options = Options { function: "start".into(), arguments: vec![n.to_string()], limits, ..Options::default() };
    let mut machine = Interpreter::new(document.ctx(), &document.verified().unwrap(), options).unwrap();
    machine.run(document.ctx(), u64::MAX);
    assert!(!matches!(machine.termination(), Some(Termination::Unsupported(_))), "{:?}", machine.termination());
    let mut trace = Trace::new();
    for line in machine.output().iter().map(|it| String::from_utf8_lossy(&it.1)).collect::<String>().lines() {
        let (tag, numbers) = line.split_once(' ').unwrap();
        let numbers: Vec<i64> = numbers.split(' ').map(|number| number.parse().unwrap()).collect();
        trace.entry((tag.to_owned(), numbers[0] as usize)).or_default().push((numbers[2..].to_vec(), numbers[1]));
    }
    matches!(machine.termination(), Some(Termination::Returned { .. })).then_some(trace)
}

/// Checks every claim, and counts those that could have been wrong: counts, monotonicity and independence.
fn check(nests: &Nests, trace: &Trace, checked: &mut [usize; 3]) {
    let runs = |tag: &str, id| trace.get(&(tag.to_owned(), id)).map_or(&[][..], Vec::as_slice);
    for (id, found) in nests.loops.iter().enumerate() {
        for entry in runs("head", id).chunk_by(|_, next| next.0.last() != Some(&0)) {
            let taken = entry.len() as i128 - 1;
            let exact = found.backedges.as_ref().and_then(|count| count.parse::<i128>().ok());
            assert!(exact.is_none_or(|exact| exact == taken), "loop {id} went back {taken} times");
            assert!(
                found.most_backedges.as_ref().is_none_or(|most| taken <= most.parse().unwrap()),
                "loop {id}: {taken}"
            );
            checked[0] += usize::from(exact.is_some());
        }
    }
    for (id, access) in nests.accesses.iter().enumerate() {
        for (reading, is_signed) in [(&access.signed, true), (&access.unsigned, false)] {
            let mut trends = BTreeMap::new();
            for (a, b) in
                runs("access", id).iter().flat_map(|a| runs("access", id).iter().take(64).map(move |b| (a, b)))
            {
                let order = if is_signed { a.1.cmp(&b.1) } else { (a.1 as u64).cmp(&(b.1 as u64)) };
                let differing: Vec<_> = (0..a.0.len()).filter(|&level| a.0[level] != b.0[level]).collect();
                assert!(reading.verdict != Monotonicity::Invariant || order.is_eq(), "access {id}");
                if let (Monotonicity::Monotonic, &[level], true) = (reading.verdict, &differing[..], order.is_ne()) {
                    let rises = order == a.0[level].cmp(&b.0[level]);
                    assert_eq!(*trends.entry(level).or_insert(rises), rises, "access {id}");
                }
            }
            checked[1] += trends.len();
            let witness = reading.witness.iter().flat_map(|witness| &witness.offsets);
            let has =
                |offset: &String| runs("access", id).iter().any(|run| offset.parse::<i128>().unwrap() as i64 == run.1);
            assert!(runs("access", id).is_empty() || witness.clone().all(has), "access {id}");
        }
    }
    for found in &nests.dependences {
        let size = |id: usize| nests.accesses[id].size.unwrap() as i64;
        let sinks = runs("access", found.sink);
        for (a, b) in runs("access", found.source).iter().flat_map(|a| sinks.iter().map(move |b| (a, b))) {
            if a.1 < b.1 + size(found.sink)
                && b.1 < a.1 + size(found.source)
                && (found.source != found.sink || a.0 != b.0)
            {
                assert_ne!(found.answer, Conflict::Independent, "{found:?} at {a:?} and {b:?}");
                for (level, distance) in found.levels.iter().zip(a.0.iter().zip(&b.0).map(|(a, b)| b - a)) {
                    let sign = [">", "=", "<"][(distance.signum() + 1) as usize];
                    assert!(level.direction == "*" || level.direction.contains(sign), "{found:?} at {a:?} and {b:?}");
                    assert!(level.distance.as_ref().is_none_or(|it| *it == distance.to_string()), "{found:?}");
                }
            }
        }
        checked[2] += usize::from(found.answer == Conflict::Independent && sinks.len() > 1);
    }
}

#[test]
fn no_claim_is_contradicted() {
    let (rounds, mut checked) = (std::env::var("MUTATION_ROUNDS").map_or(120, |it| it.parse().unwrap()), [0; 3]);
    for seed in 0..rounds {
        let random = TestRng::from_seed(RngAlgorithm::ChaCha, u32::to_le_bytes(seed).repeat(8).as_slice());
        let (ty, values) = (["i5", "i6", "i8"][seed as usize % 3], vec!["%n".to_owned()]);
        let mut writer = Writer {
            random,
            text: String::new(),
            ty,
            values,
            around: Vec::new(),
            loops: 0,
            accesses: 0,
            formats: String::new(),
        };
        (0..1 + seed % 2).for_each(|_| writer.nest(u32::from(seed % 4 < 2)));
        let text = format!(
            "define void @f(ptr %base, {ty} %n) {{\n{}ret void\n}}\n@all = global [4096 x i8] zeroinitializer
            define void @start({ty} %n) {{\ncall void @f(ptr getelementptr (i8, ptr @all, i64 2048), {ty} %n)
            ret void\n}}
            declare i32 @printf(ptr, ...)\n{}",
            writer.text, writer.formats
        );
        let general = analyse(&text, &[], |analysis| analysis.report());
        for n in [8, -3, 0, 13] {
            let Some(trace) = run(&text, n) else { continue };
            let (set, plot) =
                (analyse(&text, &[("%n".into(), n.into())], |it| it.report()), analyse(&text, &[], |it| it.plot(0)));
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                [&general, &set].iter().for_each(|nests| check(nests, &trace, &mut checked));
                // A plot works from the symbolic count, and takes `%n` to be 8.
                let first = trace.get(&("access".into(), 0)).filter(|runs| n == 8 && runs[0].0.len() == 1);
                for runs in
                    first.iter().filter(|_| !plot.points.is_empty() && plot.assumed.iter().all(|it| it == "%n = 8"))
                {
                    let mut plotted =
                        plot.points.iter().filter_map(|it| Some((runs.get(it.iteration.parse::<usize>().ok()?)?, it)));
                    assert!(plotted.all(|(run, point)| point.offsets[0] == run.1.to_string()));
                    assert!(!plot.is_whole || plot.points.len() == runs.len());
                }
            }));
            assert!(outcome.is_ok(), "seed {seed}, n = {n}:\n{text}");
        }
    }
    assert!(checked.iter().all(|&count| count > rounds as usize / 4), "{checked:?}");
}
