//! Modules that are large in one way each. All are 32-bit and have a `_start`, so that every pass has work in them.

use std::io::{Result, Write};

/// A kind of module, and the largest count that it is made with.
pub struct Shape {
    pub name: &'static str,
    pub count: usize,
    write: fn(&mut dyn Write, usize) -> Result<()>,
}

impl Shape {
    pub fn write(&self, out: &mut dyn Write, count: usize) -> Result<()> {
        writeln!(out, "target datalayout = \"e-p:32:32\"\n@cell = global i32 0")?;
        (self.write)(out, count)?;
        out.flush()
    }
}

pub const SHAPES: &[Shape] = &[
    Shape { name: "functions", count: 30_000, write: functions },
    Shape { name: "blocks", count: 60_000, write: blocks },
    Shape { name: "arms", count: 30_000, write: arms },
    Shape { name: "nest", count: 5_000, write: nest },
    Shape { name: "one block", count: 30_000, write: one_block },
    Shape { name: "constant", count: 300_000, write: constant },
];

/// Each calls the next, and has a global of its own.
fn functions(out: &mut dyn Write, count: usize) -> Result<()> {
    writeln!(out, "define i32 @_start() {{\n%r = call i1 @f0(i1 true)\nret i32 0\n}}")?;
    for (i, next) in (0..count).zip(1..) {
        writeln!(out, "@g{i} = global i1 false\ndefine i1 @f{i}(i1 %x) {{\nstore i1 %x, ptr @g{i}")?;
        writeln!(out, "%r = call i1 @f{next}(i1 %x)\nret i1 %r\n}}")?;
    }
    writeln!(out, "define i1 @f{count}(i1 %x) {{\nret i1 %x\n}}")
}

/// A row of triangles, with a variable that each may change.
fn blocks(out: &mut dyn Write, count: usize) -> Result<()> {
    writeln!(out, "define i32 @_start() {{\n%slot = alloca i32\nstore i32 0, ptr %slot\nbr label %b0")?;
    for (i, next) in (0..count / 2).zip(1..) {
        writeln!(out, "b{i}:\n%v{i} = load volatile i32, ptr @cell\n%c{i} = icmp ne i32 %v{i}, {i}")?;
        writeln!(
            out,
            "br i1 %c{i}, label %t{i}, label %b{next}\nt{i}:\nstore i32 %v{i}, ptr %slot\nbr label %b{next}"
        )?;
    }
    writeln!(out, "b{}:\n%r = load i32, ptr %slot\nret i32 %r\n}}", count / 2)
}

/// A switch, and the phi where its arms meet.
fn arms(out: &mut dyn Write, count: usize) -> Result<()> {
    writeln!(out, "define i32 @_start() {{\nentry:\n%x = load i32, ptr @cell\nswitch i32 %x, label %meet [")?;
    (0..count).try_for_each(|i| writeln!(out, "i32 {i}, label %b{i}"))?;
    writeln!(out, "]")?;
    (0..count).try_for_each(|i| writeln!(out, "b{i}:\n%v{i} = add i32 %x, {i}\nbr label %meet"))?;
    write!(out, "meet:\n%r = phi i32 [0, %entry]")?;
    (0..count).try_for_each(|i| write!(out, ", [%v{i}, %b{i}]"))?;
    writeln!(out, "\nret i32 %r\n}}")
}

/// Loops, each inside the last, and each with a value that never changes.
fn nest(out: &mut dyn Write, count: usize) -> Result<()> {
    writeln!(out, "define i32 @_start() {{\nh0:\n%n = load i32, ptr @cell\nbr label %h1")?;
    for (outer, i) in (0..count).zip(1..) {
        writeln!(out, "h{i}:\n%i{i} = phi i32 [0, %h{outer}], [%j{i}, %t{i}]\n%k{i} = and i32 %n, {i}")?;
        writeln!(
            out,
            "%a{i} = getelementptr i32, ptr @cell, i32 %i{i}\nstore i32 %k{i}, ptr %a{i}\nbr label %h{}",
            i + 1
        )?;
    }
    writeln!(out, "h{}:\nbr label %t{count}", count + 1)?;
    for (outer, i) in (0..count).map(|outer| (outer, outer + 1)).rev() {
        writeln!(out, "t{i}:\n%j{i} = add nsw i32 %i{i}, 1\n%c{i} = icmp slt i32 %j{i}, %n")?;
        writeln!(out, "br i1 %c{i}, label %h{i}, label %t{outer}")?;
    }
    writeln!(out, "t0:\nret i32 0\n}}")
}

/// A long chain of odd-sized values, each of which goes through a variable.
fn one_block(out: &mut dyn Write, count: usize) -> Result<()> {
    writeln!(out, "define i32 @_start() {{\n%v0 = load i24, ptr @cell")?;
    for (i, next) in (0..count).zip(1..) {
        writeln!(out, "%s{i} = alloca i24\nstore i24 %v{i}, ptr %s{i}\n%l{i} = load i24, ptr %s{i}")?;
        writeln!(out, "%v{next} = mul i24 %l{i}, 3")?;
    }
    writeln!(out, "%r = zext i24 %v{count} to i32\nret i32 %r\n}}")
}

/// A table on one line.
fn constant(out: &mut dyn Write, count: usize) -> Result<()> {
    write!(out, "@table = constant [{count} x {{ i32, ptr }}] [")?;
    (1..count).try_for_each(|i| write!(out, "{{ i32, ptr }} {{ i32 {i}, ptr @cell }}, "))?;
    writeln!(out, "{{ i32, ptr }} zeroinitializer]\ndefine i32 @_start() {{\n%r = load i32, ptr @table\nret i32 %r\n}}")
}
