//! One line on a terminal that tells how long work is getting on.
//!
//! It appears after a second without output, and is wiped before anything else is written or typed.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(100);
const QUIET_TICKS: usize = 10;

static LINE: Mutex<Line> = Mutex::new(Line::new());
static DONE: AtomicU64 = AtomicU64::new(0);

/// What is counted.
#[derive(Clone, Copy)]
pub enum Measure {
    /// Things of this name, with no end in sight.
    Count(&'static str),
    /// Parts of about so many.
    OutOf(u64),
}

struct Line {
    label: &'static str,
    measure: Option<Measure>,
    /// Ticks since the last output.
    ticks: usize,
    /// How many columns of the terminal it covers.
    width: usize,
    /// Whether other output stands on the cursor's line.
    is_taken: bool,
}

impl Line {
    const fn new() -> Self {
        Self { label: "Working", measure: None, ticks: 0, width: 0, is_taken: false }
    }

    /// What to write at a tick.
    fn tick(&mut self, done: u64, seconds: u64) -> String {
        self.ticks += 1;
        if self.ticks < QUIET_TICKS || self.is_taken {
            return String::new();
        }
        let amount = match self.measure {
            Some(Measure::Count(unit)) if done >= 10_000_000 => format!("{} million {unit}, ", done / 1_000_000),
            Some(Measure::Count(unit)) => format!("{done} {unit}, "),
            Some(Measure::OutOf(all)) => format!("{}%, ", (100 * done / all.max(1)).min(99)),
            None => String::new(),
        };
        let text = format!("{} {}: {amount}{seconds} s", ['|', '/', '-', '\\'][self.ticks % 4], self.label);
        self.width = self.width.max(text.len());
        format!("\r{text:0$}", self.width)
    }

    /// What to write to make way for other output.
    fn wipe(&mut self) -> String {
        self.ticks = 0;
        match std::mem::take(&mut self.width) {
            0 => String::new(),
            width => format!("\r{:width$}\r", ""),
        }
    }
}

fn line() -> MutexGuard<'static, Line> {
    LINE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn draw(text: &str) {
    // With standard error gone, there is nowhere to complain.
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Starts the clock, if standard error is a terminal.
pub fn start() {
    if io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb") {
        let start = Instant::now();
        // The work does not depend on it, so a thread that cannot be had is no failure.
        let _ = std::thread::Builder::new().spawn(move || {
            loop {
                std::thread::sleep(TICK);
                let mut line = line();
                draw(&line.tick(DONE.load(Ordering::Relaxed), start.elapsed().as_secs()));
            }
        });
    }
}

/// Names the work that begins.
pub fn begin(label: &'static str, measure: Measure) {
    let mut line = line();
    (line.label, line.measure) = (label, Some(measure));
    reach(0);
}

/// Says how much of it is done.
pub fn reach(done: u64) {
    DONE.store(done, Ordering::Relaxed);
}

/// Keeps the line away while `act` uses the terminal. `written` is what that leaves there.
pub fn aside<T>(written: &[u8], act: impl FnOnce() -> T) -> T {
    let mut line = line();
    draw(&line.wipe());
    line.is_taken = written.last().map_or(line.is_taken, |&last| last != b'\n');
    act()
}

/// Wipes the line for good.
pub fn finish() {
    let mut line = line();
    draw(&line.wipe());
    line.is_taken = true;
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait(line: &mut Line) -> String {
        (0..QUIET_TICKS).map(|_| line.tick(30, 1)).collect()
    }

    #[test]
    fn it_appears_late_and_leaves_nothing() {
        let mut line = Line { measure: Some(Measure::OutOf(120)), ..Line::new() };
        assert_eq!(line.tick(0, 0) + &line.wipe(), "");
        assert_eq!(wait(&mut line), "\r- Working: 25%, 1 s");
        assert_eq!(line.wipe(), format!("\r{}\r", " ".repeat(19)));
    }

    #[test]
    fn it_spares_an_unfinished_line() {
        assert_eq!(wait(&mut Line { is_taken: true, ..Line::new() }), "");
    }
}
