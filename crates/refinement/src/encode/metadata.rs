//! Flags and metadata on instructions.

use phiddle_ir::{Attachment, InstId, Md, Opcode};

use super::{Encoded, Encoder, Lane, unsupported};
use crate::classify::{IntrinsicClass, MetadataClass, classify_intrinsic, classify_metadata, has_known_flags};
use crate::terms::Term;

/// An access that promises to be independent of certain others. The target may make it only if the source does.
pub(super) struct TaggedAccess {
    pub tags: Vec<Attachment>,
    pub writes: bool,
    pub when: Term,
    pub pointer: Term,
    pub length: Term,
}

impl Encoder<'_> {
    /// Refuses an instruction with a flag or with metadata that is not encoded, unless the source may just drop it.
    pub(super) fn check_annotations(&self, id: InstId) -> Encoded<()> {
        let (ctx, inst) = (self.scope.ctx, &self.scope.body[id]);
        if !has_known_flags(inst) {
            return unsupported(&format!("this flag on `{}`", inst.op));
        }
        let is_access = matches!(inst.op, Opcode::Load | Opcode::Store)
            || classify_intrinsic(self.scope, id).is_some_and(|it| it.0 == IntrinsicClass::Transfer);
        for attachment in ctx.metadata.attachments(inst.attachments) {
            let is_supported = match classify_metadata(&ctx.symbols[attachment.kind]) {
                MetadataClass::Hint => true,
                MetadataClass::Value => matches!(inst.op, Opcode::Load | Opcode::Call),
                MetadataClass::Aliasing => !self.is_target() || is_access && self.has_source_tag(*attachment),
                MetadataClass::Droppable => !self.is_target(),
                MetadataClass::Unsupported => false,
            };
            if !is_supported {
                return unsupported(&format!("`!{}`", ctx.symbols.lossy(attachment.kind)));
            }
        }
        Ok(())
    }

    /// Whether the source has the very same attachment. Nodes are compared by handle, so only within one context.
    fn has_source_tag(&self, tag: Attachment) -> bool {
        std::ptr::eq(self.env.source.ctx, self.scope.ctx) && self.env.source_tags.contains(&(tag.kind, tag.node))
    }

    /// Notes that instruction `id` accesses `length` bytes at `pointer`, if it has aliasing metadata.
    pub(super) fn record_tags(&mut self, id: InstId, pointer: Term, length: Term, writes: bool) {
        let ctx = self.scope.ctx;
        let attachments = ctx.metadata.attachments(self.scope.body[id].attachments).iter().copied();
        let tags: Vec<_> =
            attachments.filter(|it| classify_metadata(&ctx.symbols[it.kind]) == MetadataClass::Aliasing).collect();
        if !tags.is_empty() {
            self.encoded.tagged_accesses.push(TaggedAccess { tags, writes, when: self.here, pointer, length });
        }
    }

    /// Applies the metadata of a load or a call to its result.
    pub(super) fn apply_metadata(&mut self, id: InstId, mut lanes: Vec<Lane>) -> Encoded<Vec<Lane>> {
        let (t, env, ctx) = (self.t, self.env, self.scope.ctx);
        let attachments = ctx.metadata.attachments(self.scope.body[id].attachments);
        let get_constants = |attachment: &Attachment| -> Vec<_> {
            let elements = ctx.metadata.elements(attachment.node);
            elements.filter_map(|it| if let Md::Const(it) = it { Some(it) } else { None }).collect()
        };
        let get_number = |attachment| get_constants(attachment).first().and_then(|&it| ctx.as_unsigned(it.into()));
        for attachment in attachments {
            match &ctx.symbols[attachment.kind] {
                b"range" => self.require_range(&mut lanes, &get_constants(attachment))?,
                b"nonnull" => self.require(&mut lanes, |bits| t.not(t.is(env.address(bits), 0))),
                b"align" => self.require(&mut lanes, |bits| env.is_aligned(bits, get_number(attachment).unwrap_or(1))),
                _ => {}
            }
        }
        for attachment in attachments {
            for lane in &mut lanes {
                match &ctx.symbols[attachment.kind] {
                    b"noundef" => *lane = Lane::plain(self.require_well_defined(*lane)),
                    kind @ (b"dereferenceable" | b"dereferenceable_or_null") => {
                        let byte_count = get_number(attachment).unwrap_or(0);
                        self.require_dereferenceable(lane, byte_count, kind != b"dereferenceable");
                    }
                    _ => {}
                }
            }
        }
        Ok(lanes)
    }
}
