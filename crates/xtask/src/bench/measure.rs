//! What a command costs.

use std::ffi::OsStr;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use wait4::Wait4;

/// How long a command and its peer are repeated.
pub const REPEAT_FOR: Duration = Duration::from_secs(2);

/// What a run cost; or of several runs, the least.
#[derive(Clone, Copy)]
pub struct Cost {
    /// Milliseconds of the processor's time, the kernel's included.
    pub cpu: f64,
    /// Milliseconds from start to exit.
    pub wall: f64,
    /// The same in the median run.
    pub usual_wall: f64,
    /// Megabytes at the peak.
    pub memory: f64,
    /// The exit status; none after a signal.
    pub status: Option<i32>,
}

/// A command with no input, whose output goes nowhere. `FILE` among the words stands for `file`.
pub fn command(program: impl AsRef<OsStr>, words: &str, file: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.args(words.split_whitespace().map(|word| if word == "FILE" { file.as_ref() } else { word.as_ref() }));
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// Runs a command once.
fn once(command: &mut Command) -> Result<Cost> {
    let start = Instant::now();
    let used = command.spawn().with_context(|| format!("cannot run {command:?}"))?.wait4()?;
    let wall = start.elapsed().as_secs_f64() * 1e3;
    Ok(Cost {
        wall,
        usual_wall: wall,
        cpu: (used.rusage.utime + used.rusage.stime).as_secs_f64() * 1e3,
        memory: used.rusage.maxrss as f64 / 1e6,
        status: used.status.code(),
    })
}

/// Runs the commands in turns, at least twice, so that a busy moment slows all alike and can be left out.
pub fn in_turns(commands: &mut [Command], repeat_for: Duration) -> Result<Vec<Cost>> {
    let start = Instant::now();
    let mut runs = vec![Vec::new(); commands.len()];
    for _ in (0..40).take_while(|&round| round < 2 || start.elapsed() < repeat_for) {
        for (runs, command) in runs.iter_mut().zip(&mut *commands) {
            runs.push(once(command)?);
        }
    }
    let summary = |mut runs: Vec<Cost>| {
        runs.sort_by(|a, b| a.wall.total_cmp(&b.wall));
        let least = |of: fn(&Cost) -> f64| runs.iter().map(of).fold(f64::INFINITY, f64::min);
        Cost {
            cpu: least(|run| run.cpu),
            memory: least(|run| run.memory),
            usual_wall: runs[runs.len() / 2].wall,
            ..runs[0]
        }
    };
    Ok(runs.into_iter().map(summary).collect())
}
