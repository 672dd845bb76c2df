//! Takes any bytes as a paste, and gives what comes of it to the commands: none may panic or hang.

#![no_main]

use phiddle_core::commands::{self, CfgRequest, ExploreRequest, GraphFormat};
use phiddle_core::{Driver, StepChecker};
use phiddle_ide::{Editor, Log};
use phiddle_interpreter::{Interpreter, Limits, Options};
use phiddle_protocol::{Job, StepRange};
use phiddle_refinement::{CheckOptions, RefinementChecker, Verdict};
use phiddle_verify::{Document, Verified};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some(log) = Log::parse(bytes) {
        log.get_functions().iter().for_each(|function| check_log(bytes, &function.name));
    }
    let document = Document::new(phiddle_ide::repair(bytes).text());
    let (editor, middle) = (Editor::new(document.source()), document.text().len() as u32 / 2);
    _ = (editor.hover(middle), editor.complete(middle), editor.uses(middle), editor.rename(middle, "new"));
    if let Some(module) = document.verified() {
        phiddle_ide::c_header(document.ctx(), module.module());
        let request = ExploreRequest { timeout: Some(0.0), ..ExploreRequest::default() };
        _ = commands::explore(document.text().to_vec(), &request, &|| 0.0);
        run_and_check(&document, &module);
    }
    let request = CfgRequest { format: GraphFormat::Dot, ..CfgRequest::default() };
    _ = commands::cfg(document.text().to_vec(), &request, &|| 0.0);
});

fn check_log(bytes: &[u8], function: &str) {
    let (text, stage) = (Some(String::from_utf8_lossy(bytes).into_owned()), StepRange { before: 0, after: 1 });
    let job = Job { text, passes: Vec::new(), function: function.to_owned(), stage, disable_undef_input: false };
    let budget = std::cell::Cell::new(0.0);
    StepChecker::new(Driver::default()).handle(job, &|| budget.replace(budget.get() + 0.1));
}

fn run_and_check(document: &Document, module: &Verified) {
    // A function whose text is unchanged never gets to the encoder, so each gets a block that nothing reaches.
    let text = String::from_utf8_lossy(document.text()).replace("\n}", "\nfuzz.unused:\n  unreachable\n}");
    let (ctx, twin) = (document.ctx(), Document::new(text));
    let twin_module = twin.verified().filter(|_| std::str::from_utf8(document.text()).is_ok());
    let twin = twin_module.as_ref().map_or((ctx, module), |twin_module| (twin.ctx(), twin_module));
    let checker = RefinementChecker::new((ctx, module), twin, CheckOptions::default());
    for (function, body) in module.module().bodies().take(4) {
        let options = Options {
            function: ctx.symbols.plain(ctx.global_names[function]).into_owned(),
            arguments: vec!["zeroinitializer".to_owned(); body.params.len()],
            keep_going: true,
            has_stubs: true,
            limits: Limits { steps: 2000, memory: 1 << 20, ..Limits::default() },
            ..Options::default()
        };
        if let Ok(mut machine) = Interpreter::new(ctx, module, options) {
            machine.run(ctx, u64::MAX);
            machine.objects(ctx);
        }
        let looks = std::cell::Cell::new(0.0);
        let verdict = checker.check_function(function, function, &|| looks.replace(looks.get() + 0.1));
        assert!(!matches!(verdict.verdict, Verdict::Wrong(_)), "a function differs from itself: {verdict}");
    }
}
