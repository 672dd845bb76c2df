//! Schedules, and their text form.

use phiddle_interpreter::threads::MAX_THREADS;

/// A step of a schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScheduleStep {
    /// The thread, by the order of creation. The first is 0.
    pub thread: u8,
    /// The index of the nondeterministic choice. The default is 0.
    pub choice: u8,
}

impl ScheduleStep {
    /// A schedule as text: the threads' numbers between commas, each with `:` and its choice unless that is 0.
    pub fn format_list(schedule: &[Self]) -> String {
        let one =
            |it: &Self| if it.choice == 0 { it.thread.to_string() } else { format!("{}:{}", it.thread, it.choice) };
        schedule.iter().map(one).collect::<Vec<_>>().join(",")
    }

    /// The steps of such a text, up to the first that cannot be read.
    pub fn parse_list(text: &str) -> impl Iterator<Item = Self> + '_ {
        text.split(',').map_while(|word| {
            let (thread, choice) = word.split_once(':').unwrap_or((word, "0"));
            let thread = thread.parse().ok().filter(|&thread| usize::from(thread) < MAX_THREADS)?;
            Some(Self { thread, choice: choice.parse().ok()? })
        })
    }
}
