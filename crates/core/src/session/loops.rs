//! The Loops tab: the analysis of the step on the right, kept while the function and the settings stay the same.

use std::rc::Rc;

use phiddle_analysis::FunctionView;
use phiddle_driver::{FunctionVersion, Input, PassHistory};
use phiddle_ir::Body;
use phiddle_protocol::loops::{Access, Focus, Monotonicity, Nests, parse_setting};
use phiddle_protocol::{Key, Query};

use crate::loop_report::LoopReporter;

/// Each setting is looked up for each value, and a link can hold any number of them.
const MAX_SETTINGS: usize = 256;

/// What the tab shows.
#[derive(Default)]
pub struct Loops {
    /// What was analysed.
    body: Option<Rc<Body>>,
    settings: Vec<(String, i128)>,
    pub nests: Rc<Nests>,
    pub focus: Rc<Focus>,
}

impl Loops {
    /// Brings the tab up to date. While it is closed it holds nothing.
    pub fn update(&mut self, input: &dyn Input, query: &Query, selected: Option<Key>) {
        let (version, options) =
            match query.loops.as_ref().map(|options| (get_version(&input.get_history(query)), options)) {
                Some((Ok(version), options)) => (version, options),
                other => {
                    let refusal = other.and_then(|other| other.0.err());
                    return *self = Self { focus: Rc::new(Focus { refusal, ..Focus::default() }), ..Self::default() };
                }
            };
        let FunctionVersion { source, module, function, body, .. } = version;
        let setting = |(name, text): &(String, String)| Some((name.clone(), parse_setting(text).ok()?));
        let settings: Vec<_> = options.settings.iter().filter_map(setting).take(MAX_SETTINGS).collect();
        let analyse = || LoopReporter::new(FunctionView { ctx: &source.ctx, module, function, body }, &settings);

        let earlier = self.focus.access.map(|access| self.nests.accesses[access].key);
        let is_kept = self.body.as_ref().is_some_and(|kept| Rc::ptr_eq(kept, body)) && self.settings == settings;
        let mut analysis = (!is_kept).then(analyse);
        if let Some(analysis) = &mut analysis {
            self.nests = Rc::new(analysis.report());
        }
        let access = choose(&self.nests, [selected, earlier]);
        if !is_kept || access != self.focus.access {
            let plot = access.map(|access| analysis.unwrap_or_else(analyse).plot(access)).unwrap_or_default();
            self.focus = Rc::new(Focus { refusal: None, access, plot });
        }
        (self.body, self.settings) = (Some(body.clone()), settings);
    }
}

/// The function on the right, or why it cannot be analysed.
fn get_version<'a>(history: &PassHistory<'a>) -> Result<FunctionVersion<'a>, String> {
    match (history.sides[1], &history.halted) {
        (None, _) => Err("There is no function to analyse.".into()),
        (Some(version), _) if !version.is_verified && history.is_log => {
            Err("The loops are not analysed: the dump is not a valid module.".into())
        }
        (Some(version), _) if !version.is_verified => Err("The loops are analysed once the errors are fixed.".into()),
        (_, Some(why)) => Err(why.clone()),
        (Some(version), None) => Ok(version),
    }
}

/// The first of `wanted` that is an access in a loop; or else the access with most to show.
fn choose(nests: &Nests, wanted: [Option<Key>; 2]) -> Option<usize> {
    let rank = |access: &Access| {
        let is_dull = access.signed.verdict == Monotonicity::Invariant;
        (wanted.map(|key| key != Some(access.key)), access.signed.witness.is_none(), is_dull, !access.is_store)
    };
    let in_loops = nests.accesses.iter().enumerate().filter(|(_, access)| access.in_loop.is_some());
    in_loops.min_by_key(|(_, access)| rank(access)).map(|(index, _)| index)
}
