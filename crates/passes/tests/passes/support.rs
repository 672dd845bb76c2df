//! Running a pipeline on a text.

use allocation_counter::AllocationInfo;
use phiddle_ir::{Body, Context, GlobalId, Module};
use phiddle_passes::{Registry, Remark, Step};
use phiddle_pnacl::{CATALOG, REGISTRY};
use phiddle_text::Printer;
use phiddle_verify::Document;

/// The lines for each number below `count`, one after another.
pub fn repeated(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

/// A valid module before and after a pipeline.
pub struct Run {
    document: Document,
    after: Module,
    /// The first function that is defined.
    pub function: GlobalId,
    pub remarks: Vec<Remark>,
    /// What the pipeline allocated.
    pub allocations: AllocationInfo,
}

impl Run {
    pub fn new(text: &str, pipeline: &str) -> Run {
        Run::with_registry(text, &REGISTRY, &CATALOG.parse_pipeline(pipeline).unwrap())
    }

    pub fn with_registry(text: &str, registry: &Registry, steps: &[Step]) -> Run {
        let mut document = Document::new(text);
        let mut module = document.verified().unwrap_or_else(|| panic!("{:#?} in\n{text}", document.diagnostics()));
        let mut remarks = Vec::new();
        let allocations = allocation_counter::measure(|| {
            let result = registry.run_pipeline(document.ctx_mut(), &mut module, steps, true, |_, _, outcome| {
                assert_eq!(outcome.changed, outcome.remarks.iter().any(|remark| remark.changed));
                assert!(!outcome.remarks.is_empty(), "a pass always explains itself");
                remarks.extend(outcome.remarks);
            });
            result.unwrap_or_else(|failure| panic!("{failure} in\n{text}"));
        });
        let after = module.module().clone();
        let function = after.bodies().next().unwrap().0;
        Run { document, after, function, remarks, allocations }
    }

    pub fn ctx(&self) -> &Context {
        self.document.ctx()
    }

    /// The first function, before and after.
    pub fn bodies(&self) -> [&Body; 2] {
        [self.document.module(), &self.after].map(|module| &**module.body(self.function).unwrap())
    }

    pub fn changes(&self) -> usize {
        self.remarks.iter().filter(|remark| remark.changed).count()
    }

    pub fn output(&self) -> String {
        Printer::new(self.ctx(), &self.after).module_text()
    }
}
