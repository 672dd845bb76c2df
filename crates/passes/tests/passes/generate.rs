//! Seeded random programs in the style of `clang -O0`. They always end, but may make poison or be undefined.

use fastrand::Rng;

const VARIABLES: [&str; 7] = ["%x", "%y", "%z", "%x", "%shown", "@g", "%p"];

struct Writer {
    rng: Rng,
    text: String,
    names: usize,
    /// The values that dominate this point.
    values: Vec<String>,
}

impl Writer {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn line(&mut self, line: String) {
        self.text += &(line + "\n");
    }

    fn emit(&mut self, inst: String) -> String {
        let name = format!("%{}", self.name());
        self.line(format!("{name} = {inst}"));
        name
    }

    fn address(&mut self, depth: usize) -> String {
        if depth == 0 || self.rng.usize(..5) > 0 {
            return self.rng.choice(VARIABLES).unwrap().to_owned();
        }
        let index = self.value(depth - 1);
        let (index, array) = (self.emit(format!("and i8 {index}, 3")), self.rng.choice(["%array", "@array"]).unwrap());
        self.emit(format!("getelementptr inbounds [4 x i8], ptr {array}, i8 0, i8 {index}"))
    }

    fn value(&mut self, depth: usize) -> String {
        let inst = match self.rng.usize(..if depth == 0 { 4 } else { 11 }) {
            0 => return self.rng.choice([0, 0, 1, -1, 2, 3, 7, 15, 127, -128]).unwrap().to_string(),
            1 => return self.rng.choice(&self.values[self.values.len().saturating_sub(4)..]).unwrap().clone(),
            2 | 3 => format!("load i8, ptr {}", self.address(depth)),
            4 => format!("select i1 {}, i8 {}, i8 {}", self.condition(depth - 1), self.value(depth - 1), self.value(0)),
            5 => format!("{} i1 {} to i8", self.rng.choice(["zext", "sext"]).unwrap(), self.condition(depth - 1)),
            6 => {
                let op = self
                    .rng
                    .choice([
                        "add nsw",
                        "sub nuw",
                        "mul nuw",
                        "mul nsw",
                        "shl nuw",
                        "ashr exact",
                        "udiv",
                        "sdiv",
                        "urem",
                        "srem",
                        "shl",
                        "lshr",
                        "ashr",
                    ])
                    .unwrap();
                let small = self.rng.choice(["1", "2", "3", "%b"]).unwrap();
                format!("{op} i8 {}, {small}", self.value(depth - 1))
            }
            _ => {
                let op = self.rng.choice(["add", "sub", "mul", "and", "or", "xor"]).unwrap();
                format!("{op} i8 {}, {}", self.value(depth - 1), self.value(depth - 1))
            }
        };
        let value = self.emit(inst);
        self.values.push(value.clone());
        value
    }

    fn condition(&mut self, depth: usize) -> String {
        let predicate = self.rng.choice(["eq", "eq", "ne", "slt", "sge", "ugt", "ule"]).unwrap();
        let (a, b) = (self.value(depth), self.value(0));
        self.emit(format!("icmp {predicate} i8 {a}, {b}"))
    }

    /// A block that starts at `label`, and goes on to `next` or leaves for `exit`.
    fn arm(&mut self, label: &str, depth: usize, next: &str, exit: &str) {
        let known = self.values.len();
        self.line(format!("{label}:"));
        (0..self.rng.usize(..4)).for_each(|_| self.statement(depth, exit));
        let target = if self.rng.usize(..10) == 0 { exit } else { next };
        self.line(format!("br label %{target}"));
        self.values.truncate(known);
    }

    fn statement(&mut self, depth: usize, exit: &str) {
        let [first, second, third, end] = [(); 4].map(|()| self.name());
        match self.rng.usize(..if depth == 0 { 6 } else { 10 }) {
            0 => return self.line("call void @touch(ptr %shown)".to_owned()),
            1..6 => {
                let (value, address) = (self.value(2), self.address(1));
                return self.line(format!("store i8 {value}, ptr {address}"));
            }
            6 | 7 => {
                let condition = self.condition(1);
                self.line(format!("br i1 {condition}, label %{first}, label %{second}"));
                [first, second].iter().for_each(|label| self.arm(label, depth - 1, &end, exit));
            }
            8 => {
                let value = self.value(1);
                self.line(format!(
                    "switch i8 {value}, label %{third} [i8 0, label %{first} i8 1, label %{second} i8 3, label %{end}]"
                ));
                self.arm(&first, depth - 1, &second, exit);
                [second, third].iter().for_each(|label| self.arm(label, depth - 1, &end, exit));
            }
            _ => {
                let rounds = self.rng.choice(["0", "3", "%rounds"]).unwrap();
                self.line(format!("store i8 0, ptr %i{depth}\nbr label %{first}\n{first}:"));
                let done = self.emit(format!("load i8, ptr %i{depth}"));
                let (more, next) =
                    (self.emit(format!("icmp ult i8 {done}, {rounds}")), self.emit(format!("add nuw i8 {done}, 1")));
                self.line(format!("store i8 {next}, ptr %i{depth}\nbr i1 {more}, label %{second}, label %{end}"));
                self.values.push(done);
                self.arm(&second, depth - 1, &first, &end);
            }
        }
        self.line(format!("{end}:"));
    }
}

/// A module whose `@f(i8, i8)` returns a hash of all its variables.
pub fn program(seed: u64) -> String {
    let mut writer =
        Writer { rng: Rng::with_seed(seed), text: String::new(), names: 0, values: vec!["%a".into(), "%b".into()] };
    (0..8).for_each(|_| writer.statement(3, "end"));
    let places = ["%x", "%y", "%z", "%shown", "@g"].map(|place| ("i8", place));
    writer.line("br label %end\nend:".to_owned());
    let hash =
        places.iter().chain(&[("i32", "%array"), ("i32", "@array")]).fold("0".to_owned(), |hash, (ty, place)| {
            let value = writer.emit(format!("load {ty}, ptr {place}, align 1"));
            let (wide, scaled) =
                (writer.emit(format!("zext {ty} {value} to i64")), writer.emit(format!("mul i64 {hash}, 1021")));
            writer.emit(format!("add i64 {scaled}, {wide}"))
        });
    let allocas = ["x", "y", "z", "shown", "i1", "i2", "i3"].map(|name| format!("%{name} = alloca i8\n")).concat();
    format!(
        "@g = global i8 5\n@array = global [4 x i8] c\"abcd\"
        define i64 @f(i8 %a, i8 %b) {{\nentry:\n{allocas}%array = alloca [4 x i8]
        store i32 9, ptr %array, align 1\nstore i8 %a, ptr %x\nstore i8 %b, ptr %y\nstore i8 1, ptr %z
        store i8 2, ptr %shown
        %rounds = and i8 %a, 3\n%odd = trunc i8 %b to i1\n%p = select i1 %odd, ptr %shown, ptr @array
        {}ret i64 {hash}\n}}
        define void @touch(ptr %p) {{
        %old = load i8, ptr @g\n%seen = load i8, ptr %p\n%new = add i8 %seen, 3\nstore i8 %new, ptr @g
        store i8 %old, ptr %p\nret void\n}}",
        writer.text
    )
}
