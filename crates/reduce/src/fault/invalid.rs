//! A module that stays invalid: its first error keeps its code, its message and its culprit, and no other error is new.

use phiddle_text::{Code, Diagnostic};
use phiddle_verify::Document;
use rustc_hash::FxHashSet;

use super::{Candidate, Fault, Oracle, mask_words};
use crate::search::Monitor;
use crate::subject::{Evidence, Subject};

/// The code of an error, and its message without counts, line numbers and any example of a path.
type Signature = (Code, String);

struct ErrorOracle(Signature);

fn get_signature(error: &Diagnostic) -> Signature {
    let message = error.message.split(": the path ").next().unwrap_or_default();
    (error.code, mask_words(message, |word| word.bytes().all(|byte| byte.is_ascii_digit())))
}

fn list_errors(document: &Document) -> impl Iterator<Item = &Diagnostic> {
    document.diagnostics().iter().filter(|diagnostic| diagnostic.is_error())
}

impl Fault {
    /// The first error of `document`, or `None` if it is valid.
    pub fn find_error(document: Document) -> Option<Self> {
        let error = list_errors(&document).next()?;
        let evidence = Evidence { anchors: vec![error.span.start], ..Evidence::default() };
        let oracle = Box::new(ErrorOracle(get_signature(error)));
        Some(Self { document, evidence, oracle })
    }
}

impl ErrorOracle {
    fn find_culprit<'a>(&self, document: &'a Document, anchors: &[u32]) -> Option<&'a Diagnostic> {
        list_errors(document).find(|error| anchors == [error.span.start] && get_signature(error) == self.0)
    }
}

impl Oracle for ErrorOracle {
    fn test(&self, Candidate { document, anchors, previous, .. }: Candidate<'_>, _: &dyn Monitor) -> Option<Evidence> {
        self.find_culprit(document, &anchors)?;
        let known: FxHashSet<Signature> = list_errors(&previous.document).map(get_signature).collect();
        let has_no_new_error = list_errors(document).count() <= list_errors(&previous.document).count()
            && list_errors(document).all(|error| known.contains(&get_signature(error)));
        has_no_new_error.then(|| Evidence { anchors, ..Evidence::default() })
    }

    fn describe(&self, subject: &Subject) -> String {
        let culprit = self.find_culprit(&subject.document, &subject.evidence.anchors);
        culprit.map_or_else(|| self.0.1.clone(), |error| error.message.clone())
    }
}
