//! Goals: how they are written, and how they are put to the reader.

use phiddle_ir::Opcode;
use phiddle_protocol::Abi;
use phiddle_text::count;

use super::loop_scope::describe_scope;

/// Each ABI's name in a lesson and in a sentence, in the order of [`Abi`].
pub const ABIS: [(&str, &str, Abi); 2] = [("i1", "i1", Abi::I1), ("pnacl", "PNaCl", Abi::Pnacl)];

const FORMS: &str = "`verifies`, `returns @f(1, 2) = 3`, `refines`, `abi i1`, `no alloca`, `at most 5 instructions`, \
                     `at least 1 phi`, `no load in loops`, `jumps @f(1) <= 3`, `monotonic`, `independent`, \
                     `threads pass` and `predict removed`";

/// Something that must hold of an answer.
#[derive(Clone)]
pub struct Goal {
    pub condition: Condition,
    /// Whether it is about what the answer's pipeline makes of its text.
    pub is_of_output: bool,
    /// The line that the author wrote, for error messages.
    pub source: String,
}

#[derive(Clone, PartialEq)]
pub enum Condition {
    Verifies,
    Returns(Call, String),
    /// The call takes at most this many jumps.
    Jumps(Call, u64),
    /// This function refines the original's; without one, each of the original's is refined.
    Refines(Option<String>),
    Abi(Abi),
    AtMost(usize, Counted),
    AtLeast(usize, Counted),
    /// An `AtMost` or an `AtLeast` that counts only inside loops, or inside those whose header has this name.
    InLoops(Box<Condition>, Option<String>),
    Monotonic,
    Independent,
    ThreadsPass,
}

#[derive(Clone, PartialEq)]
pub struct Call {
    pub function: String,
    pub arguments: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Counted {
    Instructions,
    Blocks,
    Op(Opcode),
}

impl Goal {
    /// The first goal of every exercise, since the others mean nothing without it.
    pub const VERIFIES: Self = Self { condition: Condition::Verifies, is_of_output: false, source: String::new() };

    /// Whether this is [`Self::VERIFIES`].
    pub fn is_implicit(&self) -> bool {
        self.condition == Condition::Verifies && !self.is_of_output
    }

    pub fn parse(line: &str) -> Result<Self, String> {
        let text = line.strip_prefix("output:").unwrap_or(line).trim();
        let unknown = || format!("`{line}` is no goal; goals are written like {FORMS}");
        let call_and = |sign: &str| {
            let (name, rest) = text.split_once('@')?.1.split_once('(')?;
            // An argument or the value may have parentheses of its own, as in `splat (i8 1)`.
            let split_at = |(end, _)| Some((&rest[..end], rest[end + 1..].trim().strip_prefix(sign)?.trim()));
            let (arguments, value) = rest.rmatch_indices(')').find_map(split_at).filter(|it| !it.1.is_empty())?;
            Some((Call { function: name.trim().to_owned(), arguments: split_arguments(arguments) }, value))
        };
        let words: Vec<_> = text.split_whitespace().collect();
        let (words, scope) = match &words[..] {
            [bound @ .., "in", "loops"] if matches!(bound, ["no" | "at", ..]) => (bound, Some(None)),
            [bound @ .., "in", "loop", header] if matches!(bound, ["no" | "at", ..]) => {
                (bound, Some(Some(format!("%{}", header.strip_prefix('%').unwrap_or(header)))))
            }
            words => (words, None),
        };
        let mut condition = match *words {
            ["verifies"] => Condition::Verifies,
            ["returns", ..] => call_and("=").map(|it| Condition::Returns(it.0, it.1.to_owned())).ok_or_else(unknown)?,
            ["jumps", ..] => {
                call_and("<=").and_then(|it| Some(Condition::Jumps(it.0, it.1.parse().ok()?))).ok_or_else(unknown)?
            }
            ["refines"] => Condition::Refines(None),
            ["refines", name] => Condition::Refines(Some(name.strip_prefix('@').ok_or_else(unknown)?.to_owned())),
            ["abi", name] => Condition::Abi(parse_abi(name)?),
            ["no", what] => Condition::AtMost(0, Counted::parse(what)?),
            ["at", "most", most, what] => {
                Condition::AtMost(most.parse().map_err(|_| unknown())?, Counted::parse(what)?)
            }
            ["at", "least", least, what] => {
                Condition::AtLeast(least.parse().map_err(|_| unknown())?, Counted::parse(what)?)
            }
            ["monotonic"] => Condition::Monotonic,
            ["independent"] => Condition::Independent,
            ["threads", "pass"] => Condition::ThreadsPass,
            _ => return Err(unknown()),
        };
        if let Some(header) = scope {
            condition = Condition::InLoops(Box::new(condition), header);
        }
        Ok(Self { condition, is_of_output: line.starts_with("output:"), source: line.to_owned() })
    }

    pub fn sentence(&self) -> String {
        let clause = self.condition.format_clause();
        match self.is_of_output {
            true => format!("After the passes, {clause}"),
            false => clause[..1].to_uppercase() + &clause[1..],
        }
    }
}

impl Condition {
    fn format_clause(&self) -> String {
        match self {
            Condition::InLoops(bound, header) => {
                format!("{} {}", bound.format_clause(), describe_scope(header.as_deref()))
            }
            Condition::Verifies => "it verifies".to_owned(),
            Condition::Returns(call, value) => format!("{call} returns `{value}`"),
            Condition::Jumps(call, most) => format!("{call} takes at most {}", count(*most, "jump")),
            Condition::Refines(None) => "it refines the original".to_owned(),
            Condition::Refines(Some(name)) => format!("`@{name}` refines the original"),
            Condition::Abi(abi) => format!("it keeps the {} ABI", ABIS[*abi as usize].1),
            Condition::AtMost(0, Counted::Op(op)) => format!("it has no `{}`", op.name()),
            Condition::AtMost(most, what) => format!("it has at most {}", what.amount(*most)),
            Condition::AtLeast(least, what) => format!("it has at least {}", what.amount(*least)),
            Condition::Monotonic => "each access in a loop is monotonic or invariant".to_owned(),
            Condition::Independent => "the accesses in loops are independent".to_owned(),
            Condition::ThreadsPass => "no interleaving of its threads fails".to_owned(),
        }
    }
}

impl std::fmt::Display for Call {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "`@{}({})`", self.function, self.arguments.join(", "))
    }
}

impl Counted {
    fn parse(word: &str) -> Result<Self, String> {
        let op = |word: &str| Opcode::from_name(word.as_bytes());
        match word.strip_suffix('s').unwrap_or(word) {
            "instruction" => Ok(Self::Instructions),
            "block" => Ok(Self::Blocks),
            singular => (op(word).or_else(|| op(singular)).map(Self::Op))
                .ok_or_else(|| format!("`{word}` cannot be counted; try `instructions`, `blocks` or an opcode")),
        }
    }

    /// So many of them, in words.
    pub fn amount(self, number: usize) -> String {
        match self {
            Self::Instructions => count(number, "instruction"),
            Self::Blocks => count(number, "block"),
            Self::Op(op) => count(number, &format!("`{}` instruction", op.name())),
        }
    }
}

pub fn parse_abi(name: &str) -> Result<Abi, String> {
    let found = ABIS.iter().find(|abi| abi.0 == name);
    found.map(|abi| abi.2).ok_or_else(|| format!("there is no ABI `{name}`; try `i1` or `pnacl`"))
}

/// The arguments in a comma-separated `list`.
pub fn split_arguments(list: &str) -> Vec<String> {
    phiddle_interpreter::split_list(list).into_iter().map(str::to_owned).collect()
}
