//! Uses of syntax that only some LLVM versions accept. The parser reads all of it, whatever the version.

use phiddle_ir::{Feature, GlobalId, LlvmVersion, Span};

use crate::{Code, Diagnostic, Edit};

/// All uses of one [`Feature`] in a text or a part of it.
#[derive(Clone, Debug)]
pub struct FeatureUse {
    /// The feature.
    pub feature: Feature,
    /// Its first use.
    pub span: Span,
    /// The function that holds the first use.
    pub function: Option<GlobalId>,
    /// The edits that give every use a spelling that all versions accept; `None` if some use has no such spelling.
    pub edits: Option<Vec<Edit>>,
}

impl FeatureUse {
    /// Adds `self` to `uses`, which has one entry for each feature.
    pub(crate) fn merge_into(self, uses: &mut Vec<FeatureUse>) {
        let Some(known) = uses.iter_mut().find(|known| known.feature == self.feature) else { return uses.push(self) };
        if self.span < known.span {
            (known.span, known.function) = (self.span, self.function);
        }
        match (&mut known.edits, self.edits) {
            (Some(edits), Some(mut more)) => edits.append(&mut more),
            (edits, _) => *edits = None,
        }
    }

    /// A copy in which every span is moved.
    pub(crate) fn map_spans(&self, map: &dyn Fn(Span) -> Span) -> Self {
        let move_edit = |edit: &Edit| Edit::new(map(edit.span), &edit.text);
        Self {
            span: map(self.span),
            edits: self.edits.as_ref().map(|edits| edits.iter().map(move_edit).collect()),
            ..*self
        }
    }

    /// The error that `version` gives, if it rejects the feature.
    pub fn diagnose(&self, version: LlvmVersion) -> Option<Diagnostic> {
        let versions = Some(self.feature.get_versions()).filter(|versions| !versions.contains(&version))?;
        let other = version.clamp(*versions.start(), *versions.end());
        let code =
            if self.feature == Feature::RoundedFloatLiteral { Code::InexactFloat } else { Code::VersionMismatch };
        let description = self.feature.get_description();
        let mut error = Diagnostic::new(code, self.span, format!("LLVM {version} rejects {description}"));
        error.site.function = self.function;
        error.help(format!("LLVM {other} accepts it."));
        if let Some(mut edits) = self.edits.clone() {
            // Error recovery may read a token twice.
            edits.sort_by_cached_key(|edit| edit.span.start);
            edits.dedup_by_key(|edit| edit.span.start);
            let spelling = crate::message_format::excerpt(edits.first()?.text.trim().as_bytes());
            error.help(format!("LLVM {other} accepts it. For LLVM {version}, write `{spelling}`."));
            let others = if edits.len() > 1 { ", and convert the others" } else { "" };
            error.fix(format!("Write `{spelling}`{others}"), edits);
        }
        Some(error)
    }
}
