//! The examples in `www/examples`. The page opens on the first, and fetches any other when it is chosen.

use phiddle_protocol::loops::LoopOptions;
use phiddle_protocol::{Abi, Call, Overlay, Pass, Playground};

use crate::features::source::create_source_playground;

/// A text, with the passes that make its point.
pub struct Example {
    /// Its name in the menu.
    pub title: &'static str,
    /// What there is to see.
    pub summary: &'static str,
    /// Its file in the site's `examples` directory.
    pub file_name: &'static str,
    passes: &'static [&'static str],
    /// If there are any, the Run tab opens with them.
    arguments: &'static [&'static str],
    /// The analysis that the graphs open with, at its start.
    overlay: Option<Overlay>,
    abi: Option<Abi>,
    /// A pipeline that the core unfolds into its steps, to take the place of `passes`.
    pub pipeline: Option<&'static str>,
    /// Whether the Loops tab opens.
    loops: bool,
    /// Whether the Threads tab opens.
    threads: bool,
}

impl Example {
    /// The example, with the `text` of its file.
    pub fn create_playground(&self, text: String) -> Playground {
        if self.file_name.ends_with(".c") {
            return create_source_playground("c", text);
        }
        let passes = self.passes.iter().map(|name| Pass::named(name)).collect();
        let arguments = self.arguments.iter().map(|&text| text.to_owned()).collect();
        let call = (!self.arguments.is_empty()).then(|| Call { arguments, ..Call::default() });
        let (overlay, round) = self.overlay.map(|overlay| (overlay.name().to_owned(), 0)).unzip();
        let loops = self.loops.then(LoopOptions::default);
        Playground {
            text,
            passes,
            abi: self.abi,
            call,
            overlay,
            round,
            loops,
            threads: self.threads.then(Default::default),
            ..Playground::default()
        }
    }
}

/// The first example, whose text is part of the page.
pub fn get_first_example() -> Playground {
    EXAMPLES[0].create_playground(include_str!("../../../../../www/examples/tour.ll").to_owned())
}

macro_rules! example {
    ($file:literal, $title:literal, $summary:literal, $passes:expr $(, $argument:literal)*) => {
        Example {
            title: $title,
            summary: $summary,
            file_name: $file,
            passes: &$passes,
            arguments: &[$($argument),*],
            overlay: None,
            abi: None,
            pipeline: None,
            loops: false,
            threads: false,
        }
    };
}

/// The heading of each group of [`EXAMPLES`], and how many it has.
pub const EXAMPLE_GROUPS: [(&str, usize); 7] = [
    ("Passes", 6),
    ("From C, with LLVM", 3),
    ("Branches", 3),
    ("Errors, explained", 4),
    ("Checking and running", 4),
    ("Loops", 3),
    ("Threads", 4),
];

/// All examples, in the menu's order.
pub const EXAMPLES: &[Example] = &[
    example!("tour.ll", "A first look", "Two passes on one small loop", ["promote-i1", "invert-branches"]),
    example!(
        "unoptimised.ll",
        "From clang -O0 to SSA",
        "Allocas become phis, and the classic passes clean up",
        ["mem2reg", "instsimplify", "sccp", "simplifycfg", "early-cse", "licm", "dce"]
    ),
    example!("flags.ll", "One-bit values", "Arithmetic, memory and a switch on i1, widened", ["promote-i1"]),
    Example {
        overlay: Some(Overlay::Sccp),
        ..example!("constants.ll", "Constants, round by round", "Step sccp to its fixed point", ["sccp"])
    },
    Example {
        abi: Some(Abi::Pnacl),
        pipeline: Some("pnacl-simplify"),
        ..example!("lowering.ll", "Lowering C to PNaCl", "A small program loses its violations, step by step", [])
    },
    example!("passes.log", "A log of LLVM's passes", "What opt -print-changed printed, step by step", []),
    example!("vectorize.c", "Why is this loop not vectorized?", "One loop is, and LLVM says why the other is not", []),
    example!("inline.c", "Inlining, and what follows", "Calls dissolve, and a loop becomes a formula", []),
    example!("redundant.c", "Redundant loads", "What GVN removes, and what aliasing forbids", []),
    example!("search.ll", "The likely path", "A profiled binary search, with its traces", ["invert-branches"]),
    example!("nan.ll", "Negating a float comparison", "Why the opposite of olt is uge", ["invert-branches"]),
    example!("machine.ll", "A state machine", "A switch in a loop, with several latches", ["invert-branches"]),
    example!("mistakes.ll", "Mistakes to fix", "Several errors at once, each explained", []),
    example!("dominance.ll", "Does not dominate all uses", "The path that skips the definition, drawn", []),
    example!("enums.ll", "Constants out of order", "Thorin's nested array of enum values, broken", []),
    example!("enums-repaired.ll", "Constants in order", "The same array, with every part before its user", []),
    example!("rewrite.ll", "A rewrite, proved", "Two functions that agree on every input", []),
    example!("widening.ll", "A wrong widening", "zext before a signed comparison, refuted", []),
    example!("negation.ll", "A wrong negation", "olt turned into oge, refuted", []),
    example!(
        "poison.ll",
        "Where poison comes from",
        "Run it, and step back from the branch to the cause",
        [],
        "1000",
        "2147483647"
    ),
    Example { loops: true, ..example!("toggle.ll", "A subscript that wraps", "a[i % 2] depends on itself", []) },
    Example { loops: true, ..example!("wrap.ll", "A counter that wraps", "An i8 in steps of 32, plotted", []) },
    Example { loops: true, ..example!("stencil.ll", "Dependence distances", "A stencil in two nested loops", []) },
    Example { threads: true, ..example!("lost-update.ll", "A lost update", "Two threads count to one", []) },
    Example { threads: true, ..example!("spin-lock.ll", "A spin lock", "No interleaving breaks it", []) },
    Example { threads: true, ..example!("weak-exchange.ll", "A weak exchange", "With no retry, it fails alone", []) },
    Example { threads: true, ..example!("aba.ll", "The ABA problem", "A node comes back to a stack unseen", []) },
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_is_in_a_group() {
        assert_eq!(EXAMPLE_GROUPS.iter().map(|group| group.1).sum::<usize>(), EXAMPLES.len());
    }
}
