//! Every pass and preset: those of `phiddle-passes`, followed by the lowering's. All is assembled at compile time.

use phiddle_passes::{Catalog, Pass, PassInfo, Preset, Registry};

use crate::lower;

const PASSES: [Pass; phiddle_passes::PASSES.len() + lower::STEPS.len()] = concat(phiddle_passes::PASSES, lower::STEPS);
const PRESETS: [Preset; phiddle_passes::PRESETS.len() + 1] = concat(phiddle_passes::PRESETS, &[lower::PRESET]);

const PASS_INFOS: [PassInfo; PASSES.len()] = {
    let (mut infos, mut index) = ([PASSES[0].info; _], 0);
    while index < infos.len() {
        infos[index] = PASSES[index].info;
        index += 1;
    }
    infos
};

/// The implementation of every pass.
pub static REGISTRY: Registry = Registry::new(&PASSES);

/// The description of every pass and preset. Using it links no pass.
pub static CATALOG: Catalog = Catalog { passes: &PASS_INFOS, presets: &PRESETS };

const fn concat<T: Copy, const N: usize>(first: &[T], second: &[T]) -> [T; N] {
    let mut all = [first[0]; N];
    let (head, tail) = all.split_at_mut(first.len());
    head.copy_from_slice(first);
    tail.copy_from_slice(second);
    all
}
