//! Logistic regression over conjunctions of clues, which are added one at a time. Clues are numbers here: the traits
//! come first, each beside its opposite, and then the settings.

/// A branch counts by this power of its runs, so that a few hot loops do not decide everything.
const POWER: f64 = 0.35;
/// The most that one branch counts, as a share of its program.
const CAP: f64 = 0.05;
/// A branch that counts for less is left out, to save time.
const NEGLIGIBLE: f64 = 1e-5;
/// How hard each log-odds is pulled towards zero.
const SHRINKAGE: f64 = 0.008;
/// How many times its best program's support is taken off a candidate's, so that no rule rests on one program.
const DOUBT: f64 = 0.5;
/// How often a rule is chosen.
const ROUNDS: usize = 150;
/// Two rules are one if their votes, as vectors, have a squared cosine above this.
const ALIKE: f64 = 0.75;
const MAX_CLUES: usize = 3;
/// A rule with smaller log-odds is not worth its words.
const LEAST: f64 = 0.03;

/// A two-way branch that ran. Each pair has the true side first.
pub struct Sample {
    pub clues: [Vec<usize>; 2],
    pub counts: [f64; 2],
    /// Whether the true side is predicted, if that takes no vote.
    pub settled: Option<bool>,
}

impl Sample {
    pub fn runs(&self) -> f64 {
        self.counts[0] + self.counts[1]
    }

    /// The side of which all these clues hold.
    fn side(&self, clues: &[usize]) -> Option<usize> {
        self.clues.iter().position(|side| clues.iter().all(|clue| side.contains(clue)))
    }
}

/// What the log-odds of each side adds to those of the true side.
const SIGNS: [f64; 2] = [1.0, -1.0];

pub fn logistic(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// Rules with their log-odds, the strongest first.
pub struct Model(pub Vec<(Vec<usize>, f64)>);

impl Model {
    /// Adds a rule, or strengthens it if it is there.
    pub fn add(&mut self, clues: Vec<usize>, log_odds: f64) {
        match self.0.iter_mut().find(|rule| rule.0 == clues) {
            Some(rule) => rule.1 += log_odds,
            None => self.0.push((clues, log_odds)),
        }
        self.0.sort_by(|a, b| b.1.total_cmp(&a.1));
    }

    /// The share of a program's executed branches that go against the prediction; an even split misses half.
    pub fn miss_rate(&self, program: &[Sample]) -> f64 {
        let missed = |sample: &Sample| {
            let lean: f64 = self.0.iter().filter_map(|(clues, value)| Some(SIGNS[sample.side(clues)?] * value)).sum();
            let is_true = sample.settled.or((lean != 0.0).then_some(lean > 0.0));
            is_true.map_or(sample.runs() / 2.0, |is_true| sample.counts[usize::from(is_true)])
        };
        program.iter().map(missed).sum::<f64>() / program.iter().map(Sample::runs).sum::<f64>()
    }
}

struct Row<'a> {
    sample: &'a Sample,
    program: usize,
    weight: f64,
    /// The log-odds of the true side, by the rules so far.
    lean: f64,
}

impl Row<'_> {
    /// The slope and the curvature of the likelihood.
    fn derivatives(&self) -> (f64, f64) {
        let chance = logistic(self.lean);
        (self.weight * (self.sample.counts[0] / self.sample.runs() - chance), self.weight * chance * (1.0 - chance))
    }
}

/// A conjunction, and the rows and sides that it holds of.
struct Term {
    clues: Vec<usize>,
    hits: Vec<(usize, usize)>,
    /// What those rows count together.
    weight: f64,
    /// How often it was chosen. Each time weakens the pull towards zero.
    picks: f64,
    value: f64,
}

impl Term {
    fn new(clues: Vec<usize>, rows: &[Row]) -> Self {
        let hits: Vec<_> =
            rows.iter().enumerate().filter_map(|(index, row)| Some((index, row.sample.side(&clues)?))).collect();
        Self { clues, weight: hits.iter().map(|hit| rows[hit.0].weight).sum(), hits, picks: 1.0, value: 0.0 }
    }

    fn shift(&mut self, rows: &mut [Row], step: f64) {
        self.value += step;
        self.hits.iter().for_each(|&(row, side)| rows[row].lean += SIGNS[side] * step);
    }

    /// One step of Newton's method.
    fn improve(&mut self, rows: &mut [Row]) {
        let pull = SHRINKAGE / self.picks;
        let (mut slope, mut curvature) = (-pull * self.value, pull);
        for &(row, side) in &self.hits {
            let (first, second) = rows[row].derivatives();
            (slope, curvature) = (slope + SIGNS[side] * first, curvature + second);
        }
        self.shift(rows, slope / curvature);
    }

    /// How much adding each clue would gain as a new rule, and last how much the term would gain as it is.
    fn gains(&self, rows: &[Row], derivatives: &[(f64, f64)], clues: usize) -> Vec<f64> {
        // The slope, the curvature, and the least and the greatest slope of one program.
        let mut totals = vec![[0.0; 4]; clues + 1];
        let mut slopes = vec![0.0; clues + 1];
        for program in self.hits.chunk_by(|a, b| rows[a.0].program == rows[b.0].program) {
            for &(row, side) in program {
                for &clue in rows[row].sample.clues[side].iter().chain([&clues]) {
                    slopes[clue] += SIGNS[side] * derivatives[row].0;
                    totals[clue][1] += derivatives[row].1;
                }
            }
            for (total, slope) in totals.iter_mut().zip(slopes.iter_mut().map(std::mem::take)) {
                *total = [total[0] + slope, total[1], slope.min(total[2]), slope.max(total[3])];
            }
        }
        let gain = |[slope, curvature, least, greatest]: [f64; 4]| {
            (slope - DOUBT * greatest).max(DOUBT * least - slope).max(0.0).powi(2) / (curvature + SHRINKAGE)
        };
        totals.into_iter().map(gain).collect()
    }
}

/// A program counts by the square root of its number of branches: a small one says little, and a large one is still
/// one author's style.
fn rows<'a>(programs: &[&'a [Sample]]) -> Vec<Row<'a>> {
    let size = |samples: &[Sample]| (samples.len() as f64).sqrt();
    let sizes: f64 = programs.iter().map(|samples| size(samples)).sum();
    let mut rows = Vec::new();
    for (program, samples) in programs.iter().enumerate() {
        let voted = || samples.iter().filter(|sample| sample.settled.is_none());
        let cap = CAP * voted().map(|sample| sample.runs().powf(POWER)).sum::<f64>();
        let weight = |sample: &Sample| sample.runs().powf(POWER).min(cap);
        let total = voted().map(weight).sum::<f64>() * sizes / size(samples);
        rows.extend(voted().map(|sample| Row { sample, program, weight: weight(sample) / total, lean: 0.0 }));
    }
    rows.retain(|row| row.weight > NEGLIGIBLE);
    rows
}

/// The rules for some programs. Of the `clues`, the first `traits` are traits.
pub fn fit(programs: &[&[Sample]], traits: usize, clues: usize) -> Model {
    let mut rows = rows(programs);
    let mirror = |clues: &[usize]| {
        let mut mirrored: Vec<_> = clues.iter().map(|&clue| if clue < traits { clue ^ 1 } else { clue }).collect();
        mirrored.sort_unstable();
        mirrored
    };
    let seeds: Vec<Term> = (0..traits).step_by(2).map(|clue| Term::new(vec![clue], &rows)).collect();
    let mut terms: Vec<Term> = Vec::new();
    for _ in 0..ROUNDS {
        let derivatives: Vec<_> = rows.iter().map(Row::derivatives).collect();
        let mut best = (0.0, Vec::new());
        for parent in seeds.iter().chain(terms.iter().filter(|term| (2..MAX_CLUES).contains(&term.clues.len()))) {
            // The parent goes first and a rival must beat it clearly, so that no idle clue is added.
            for (clue, gain) in parent.gains(&rows, &derivatives, clues).into_iter().enumerate().rev() {
                if gain > best.0 * 1.02 {
                    best = (gain, parent.clues.iter().copied().chain((clue < clues).then_some(clue)).collect());
                }
            }
        }
        if best.1.is_empty() {
            break;
        }
        best.1.sort_unstable();
        let chosen = Term::new(best.1, &rows);
        let mut signs = vec![0.0; rows.len()];
        chosen.hits.iter().for_each(|&(row, side)| signs[row] = SIGNS[side]);
        let likeness = |term: &Term| {
            let shared: f64 = term.hits.iter().map(|&(row, side)| rows[row].weight * SIGNS[side] * signs[row]).sum();
            shared * shared / (term.weight * chosen.weight)
        };
        match terms.iter_mut().map(|term| (likeness(term), term)).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((likeness, twin)) if likeness > ALIKE => twin.picks += 1.0,
            _ => terms.push(chosen),
        }
        terms.iter_mut().rev().for_each(|term| term.improve(&mut rows));
    }
    for _ in 0..3 {
        for mut weak in terms.extract_if(.., |term| term.value.abs() < LEAST) {
            weak.shift(&mut rows, -weak.value);
        }
        (0..5).for_each(|_| terms.iter_mut().for_each(|term| term.improve(&mut rows)));
    }
    let favouring =
        |term: Term| if term.value < 0.0 { (mirror(&term.clues), -term.value) } else { (term.clues, term.value) };
    let mut model = Model(Vec::new());
    terms.into_iter().map(favouring).for_each(|(clues, log_odds)| model.add(clues, log_odds));
    model
}
