//! Verifying a text under each LLVM version that may accept it, and choosing the version that it is read as.
//!
//! The verifier runs a second time only if a rule that depends on the version was reached, so most modules cost one run.

use phiddle_ir::{GlobalId, LlvmVersion};
use phiddle_text::{Code, Diagnostic, Fix, Source};
use rustc_hash::FxHashSet;

use crate::function::{FunctionVerifier, VerifierCache};

/// How many errors of one version are compared with those of another.
const MAX_LISTED: usize = 100;

/// The parts of a module that must be verified again after an edit, since the spans of their diagnostics may have moved.
#[derive(Default)]
pub(crate) struct Worklist {
    pub functions: Vec<GlobalId>,
    /// Whether that holds for what is outside function bodies.
    pub has_module: bool,
    /// The versions that were not verified at all, since the text's syntax rules them out.
    skipped_versions: Vec<LlvmVersion>,
}

impl Worklist {
    /// Every part of the module.
    pub fn new(source: &Source) -> Self {
        Self { functions: source.module().bodies().map(|body| body.0).collect(), has_module: true, ..Self::default() }
    }
}

/// The diagnostics under one version, but for the syntax errors that all versions give.
struct Verdict {
    version: LlvmVersion,
    diagnostics: Vec<Diagnostic>,
    /// Whether the verifier has run for this version. If not, only its syntax errors are known.
    is_complete: bool,
}

impl Verdict {
    fn list_errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error())
    }

    fn has_error(&self, error: &Diagnostic) -> bool {
        self.list_errors().any(|own| (own.code, own.span) == (error.code, error.span))
    }
}

/// Verifies what `worklist` names under the context's version, and adds the parts that have diagnostics to `next`.
fn run_verifier(source: &Source, worklist: &Worklist, next: &mut Worklist) -> Vec<Diagnostic> {
    let (ctx, module) = (&source.ctx, source.module());
    let mut diagnostics =
        if worklist.has_module { crate::module::check(ctx, module, Some(source)) } else { Vec::new() };
    next.has_module |= !diagnostics.is_empty();
    let mut kept = VerifierCache::default();
    let mut checker = FunctionVerifier::new(ctx, module, Some(source), &mut kept);
    for (function, body) in worklist.functions.iter().filter_map(|&id| Some((id, module.body(id)?))) {
        let mut found = checker.check(function, body);
        next.functions.extend((!found.is_empty()).then_some(function));
        diagnostics.append(&mut found);
    }
    // Several functions may blame one declaration or one node, and a node that is an error needs no warning.
    let mut seen = FxHashSet::default();
    diagnostics.retain(|diagnostic| seen.insert((diagnostic.code, diagnostic.span)));
    diagnostics.retain(|it| it.code != Code::DroppedDebugInfo || !seen.contains(&(Code::DebugInfo, it.span)));
    diagnostics
}

/// Verifies what `worklist` names, and replaces it with what the next edit must verify again. Sets the context's version
/// to `pinned`, or else to the oldest that has the fewest diagnostics, and returns those.
pub(crate) fn verify(source: &mut Source, worklist: &mut Worklist, pinned: Option<LlvmVersion>) -> Vec<Diagnostic> {
    let feature_uses = source.list_feature_uses();
    let diagnose_syntax = |&version| Verdict {
        version,
        diagnostics: feature_uses.iter().filter_map(|it| it.diagnose(version)).collect(),
        is_complete: false,
    };
    let get_rank =
        |it: &Verdict| (pinned != Some(it.version), it.list_errors().count(), it.diagnostics.len(), it.version);
    let take_best = |verdicts: &mut Vec<Verdict>| {
        verdicts.remove((0..verdicts.len()).min_by_key(|&index| get_rank(&verdicts[index])).unwrap_or_default())
    };
    let mut verdicts: Vec<Verdict> = LlvmVersion::ALL.iter().map(diagnose_syntax).collect();
    let likeliest = take_best(&mut verdicts);
    let is_ruled_out = |it: &&Verdict| it.diagnostics.len() > likeliest.diagnostics.len();
    let mut next = Worklist {
        skipped_versions: verdicts.iter().filter(is_ruled_out).map(|it| it.version).collect(),
        ..Worklist::default()
    };
    if next.skipped_versions != worklist.skipped_versions {
        *worklist = Worklist::new(source);
    }
    verdicts.insert(0, likeliest);
    let mut version_independent: Option<Vec<Diagnostic>> = None;
    for verdict in &mut verdicts {
        verdict.is_complete = !next.skipped_versions.contains(&verdict.version);
        if verdict.is_complete {
            source.ctx.dialect.version = verdict.version;
            source.ctx.dialect.take_divergence();
            let found = version_independent.take().unwrap_or_else(|| run_verifier(source, worklist, &mut next));
            verdict.diagnostics.extend_from_slice(&found);
            version_independent = (!source.ctx.dialect.take_divergence()).then_some(found);
        }
    }
    *worklist = next;
    let (mut complete, mut others): (Vec<_>, Vec<_>) = verdicts.into_iter().partition(|verdict| verdict.is_complete);
    let mut chosen = take_best(&mut complete);
    source.ctx.dialect.version = chosen.version;
    others.append(&mut complete);
    others.iter().for_each(|other| explain_difference(&mut chosen, other, pinned.is_some()));
    chosen.diagnostics
}

fn is_syntax_error(error: &Diagnostic) -> bool {
    matches!(error.code, Code::VersionMismatch | Code::InexactFloat)
}

/// Says where `other` disagrees with `chosen`.
fn explain_difference(chosen: &mut Verdict, other: &Verdict, is_pinned: bool) {
    let (version, rejecting) = (chosen.version, other.version);
    let is_valid = chosen.list_errors().next().is_none();
    let other_errors: Vec<&Diagnostic> =
        other.list_errors().filter(|error| !is_pinned && !chosen.has_error(error)).take(MAX_LISTED).collect();
    for error in
        chosen.diagnostics.iter_mut().filter(|it| it.is_error()).take(MAX_LISTED).filter(|it| !other.has_error(it))
    {
        if other.is_complete && !is_syntax_error(error) {
            error.help =
                format!("LLVM {rejecting} accepts this, but LLVM {version} does not. {}", error.help).trim_end().into();
        }
        if let Some(first) = other_errors.first().filter(|_| other.is_complete) {
            error.related(first.span, format!("but LLVM {rejecting} rejects this"));
        }
    }
    let ([first, rest @ ..], true) = (&other_errors[..], is_valid) else { return };
    let message = format!("this module needs LLVM {version}: {}", first.message);
    let mut note = Diagnostic { site: first.site.clone(), ..Diagnostic::new(Code::LlvmVersion, first.span, message) };
    rest.iter().take(5).fold(&mut note, |note, error| note.related(error.span, &error.message));
    let fixes: Option<Vec<&Fix>> =
        other_errors.iter().map(|error| error.fixes.first().filter(|_| is_syntax_error(error))).collect();
    if let Some(fixes) = fixes {
        let edits = fixes.iter().flat_map(|fix| fix.edits.iter().cloned()).collect();
        note.help(&first.help).fix(format!("Convert to the spelling of LLVM {rejecting}"), edits);
    }
    chosen.diagnostics.push(note);
}
