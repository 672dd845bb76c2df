//! Each `files/*.ll` names its pipeline on its first line, and has the remarks and the output in a `.out` beside it.
//! `UPDATE_EXPECT=1` writes those.

use std::fs;
use std::path::{Path, PathBuf};

use expect_test::expect_file;
use phiddle_passes::PassInfo;
use phiddle_pnacl::CATALOG;

use crate::support::Run;

/// Each file's path, text and pipeline.
fn files() -> Vec<(PathBuf, String, String)> {
    let paths = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files")).unwrap();
    let read = |path: PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let pipeline = text.lines().next().and_then(|line| line.strip_prefix("; passes: ")).unwrap().to_owned();
        (path, text, pipeline)
    };
    paths
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|it| it == "ll"))
        .map(read)
        .collect()
}

/// Such a step may refuse its input, and changes types and signatures.
fn is_for_pnacl(pass: &PassInfo) -> bool {
    pass.group.contains("pnacl")
}

#[test]
fn outputs_and_remarks_are_as_expected() {
    for (path, text, pipeline) in files() {
        let run = Run::new(&text, &pipeline);
        let remarks = run
            .remarks
            .iter()
            .map(|remark| format!("; {} {}\n", if remark.changed { '*' } else { '-' }, remark.message));
        expect_file![path.with_extension("out")].assert_eq(&(remarks.collect::<String>() + "\n" + &run.output()));
    }
}

#[test]
fn every_pass_has_a_file() {
    let steps: Vec<_> = files().iter().flat_map(|file| CATALOG.parse_pipeline(&file.2).unwrap()).collect();
    for pass in CATALOG.passes.iter() {
        assert!(steps.iter().any(|step| step.pass.name == pass.name), "{}", pass.name);
    }
}

#[test]
fn every_output_reads_again_and_leaves_its_pass_nothing_to_do() {
    for (path, text, _) in files() {
        for pass in CATALOG.passes.iter().filter(|pass| !is_for_pnacl(pass)) {
            let output = Run::new(&text, pass.name).output();
            let again = Run::new(&output, pass.name).output();
            // Copies make new traces, which have tails of their own.
            assert!(again == output || pass.name == "tail-duplicate", "{} on {path:?}", pass.name);
        }
    }
}

#[test]
fn what_lives_on_keeps_its_identity_and_what_is_new_knows_its_origin() {
    for (path, text, pipeline) in files() {
        let steps = CATALOG.parse_pipeline(&pipeline).unwrap();
        if steps.iter().any(|step| is_for_pnacl(step.pass)) {
            continue;
        }
        let run = Run::new(&text, &pipeline);
        let [before, after] = run.bodies();
        // The passes that `opt` has too may remove blocks, and move instructions between them. Lowerings split them.
        let may_move = steps.iter().any(|step| step.pass.in_opt.is_some());
        let may_split = steps.iter().any(|step| step.pass.is_module_pass);
        assert!(may_move || before.layout.iter().all(|block| after.layout.contains(block)), "{path:?}");
        assert!(after.layout.iter().all(|&block| before.layout.contains(&block) || after[block].origin.is_some()));
        for inst in after.inst_ids() {
            match before.insts.get(inst) {
                Some(old) => {
                    assert_eq!((old.name, old.ty), (after[inst].name, after[inst].ty));
                    let is_split_off = may_split && after[after[inst].block].origin == Some(old.block);
                    assert!(may_move || is_split_off || old.block == after[inst].block, "{path:?}");
                }
                None => {
                    let is_named = after[inst].name.symbol().is_some() || after[inst].ty == phiddle_ir::TypeId::VOID;
                    assert!(after.origin(inst).is_some() && is_named, "{path:?}");
                }
            }
        }
    }
}
