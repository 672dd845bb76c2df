//! A printed function or loop as blocks of instructions, in which only the local names are understood.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::repair::Repair;
use crate::scan::{Key, Kind, Role, Statement, each_statement};

/// The name of a value or a block.
pub(super) type LocalName = Key<'static>;

/// An instruction or a function's header.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct InstText {
    /// The text before, between and after the names.
    pub parts: Vec<Vec<u8>>,
    /// The local names, each with whether it is a label. A result comes first.
    pub names: Vec<(LocalName, bool)>,
    pub has_result: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct BlockText {
    pub label: LocalName,
    pub insts: Vec<InstText>,
}

/// A function without references to metadata and attribute groups. It has at least one block.
#[derive(PartialEq, Eq)]
pub(super) struct FunctionText {
    pub header: InstText,
    pub blocks: Vec<BlockText>,
}

/// The dump of a loop: the preheader, the loop's blocks from its header on, and then its exit blocks.
pub(super) struct LoopText {
    pub blocks: Vec<BlockText>,
    /// The index of the first exit block. It is at least 2.
    pub first_exit: usize,
}

/// A natural loop, as indices of blocks.
pub(super) struct NaturalLoop {
    pub preheader: usize,
    /// The header comes first.
    pub blocks: Vec<usize>,
    pub exits: Vec<usize>,
}

fn to_local_name(key: Key) -> LocalName {
    match key {
        Key::Number(number) => Key::Number(number),
        Key::Word(word) => Key::Word(word.into_owned().into()),
    }
}

impl InstText {
    fn new(statement: &Statement) -> Self {
        let (mut inst, mut start) = (Self::default(), statement.span().start as usize);
        for mention in statement.mentions.iter().filter(|it| matches!(it.role, Role::Value | Role::Label)) {
            inst.parts.push(statement.text.get(start..mention.token.span.start as usize).unwrap_or_default().to_vec());
            inst.names.push((to_local_name(statement.key(mention)), mention.role == Role::Label));
            inst.has_result |= mention.index == 0 && mention.is_definition;
            start = mention.token.span.end as usize;
        }
        inst.parts.push(statement.text[start..statement.span().end as usize].to_vec());
        inst
    }

    pub(super) fn get_result(&self) -> Option<&LocalName> {
        self.names.first().filter(|_| self.has_result).map(|it| &it.0)
    }

    pub(super) fn iter_operands(&self) -> impl Iterator<Item = &LocalName> {
        self.names.iter().skip(usize::from(self.has_result)).map(|it| &it.0)
    }

    /// A hash of everything but the numbers of unnamed values.
    pub(super) fn get_hash(&self) -> u64 {
        let words: Vec<_> = self.names.iter().map(|it| Some(&it.0).filter(|name| name.number().is_none())).collect();
        FxBuildHasher.hash_one((&self.parts, words))
    }

    fn write(&self, text: &mut Vec<u8>) {
        for (index, part) in self.parts.iter().enumerate() {
            text.extend_from_slice(part);
            text.extend(self.names.get(index).map(|it| format!("%{}", it.0)).unwrap_or_default().bytes());
        }
        text.push(b'\n');
    }
}

impl BlockText {
    pub(super) fn iter_successors(&self) -> impl Iterator<Item = &LocalName> {
        self.insts.last().into_iter().flat_map(|inst| &inst.names).filter(|it| it.1).map(|it| &it.0)
    }

    /// The label, and then the results.
    pub(super) fn iter_definitions(&self) -> impl Iterator<Item = &LocalName> {
        [&self.label].into_iter().chain(self.insts.iter().filter_map(InstText::get_result))
    }
}

/// The header and the blocks in `text`. Instructions before the first label are in the block that `get_entry` names.
fn parse_blocks(text: &[u8], get_entry: impl Fn(&InstText) -> LocalName) -> (InstText, Vec<BlockText>) {
    let mut repair = Repair::new(text);
    repair.drop_dangling_references();
    let (mut header, mut blocks) = (InstText::default(), Vec::new());
    each_statement(repair.text(), |statement| match statement.kind {
        Kind::Define => header = InstText::new(statement),
        Kind::Label => {
            let label = to_local_name(Key::of(statement.tokens[0], statement.text));
            blocks.push(BlockText { label, insts: Vec::new() });
        }
        Kind::Close => {}
        _ => {
            if blocks.is_empty() {
                blocks.push(BlockText { label: get_entry(&header), insts: Vec::new() });
            }
            blocks.last_mut().into_iter().for_each(|block| block.insts.push(InstText::new(statement)));
        }
    });
    (header, blocks)
}

impl LoopText {
    /// Reads `text`, which is the dump of a loop of `function`.
    pub(super) fn parse(text: &[u8], function: &FunctionText) -> Option<Self> {
        let exits_start = memchr::memmem::find(text, b"\n; Exit blocks").unwrap_or(text.len());
        let parse = |text| parse_blocks(text, |_| function.blocks[0].label.clone()).1;
        let mut blocks = parse(&text[..exits_start]);
        let (first_exit, mut seen) = (blocks.len(), FxHashSet::default());
        // An exit block is printed once for each edge to it.
        blocks.extend(parse(&text[exits_start..]).into_iter().filter(|block| seen.insert(block.label.clone())));
        (text.starts_with(b"; Preheader:") && first_exit >= 2).then_some(Self { blocks, first_exit })
    }
}

impl FunctionText {
    pub(super) fn parse(text: &[u8]) -> Option<Self> {
        let count_unnamed = |header: &InstText| header.names.iter().filter(|it| it.0.number().is_some()).count();
        let (header, blocks) = parse_blocks(text, |header| Key::Number(count_unnamed(header) as u64));
        (!header.parts.is_empty() && !blocks.is_empty()).then_some(Self { header, blocks })
    }

    pub(super) fn iter_instructions(&self) -> impl Iterator<Item = &InstText> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }

    pub(super) fn print(&self) -> Vec<u8> {
        let mut text = Vec::new();
        self.header.write(&mut text);
        for (index, block) in self.blocks.iter().enumerate() {
            if index > 0 || block.label.number().is_none() {
                text.extend(format!("{}:\n", block.label).bytes());
            }
            for inst in &block.insts {
                text.extend_from_slice(b"  ");
                inst.write(&mut text);
            }
        }
        text.push(b'}');
        text
    }

    /// The successors of each block, as indices.
    pub(super) fn list_successors(&self) -> Vec<Vec<usize>> {
        let indices: FxHashMap<_, _> = self.blocks.iter().enumerate().map(|(index, it)| (&it.label, index)).collect();
        let convert = |block: &BlockText| block.iter_successors().filter_map(|it| indices.get(it).copied()).collect();
        self.blocks.iter().map(convert).collect()
    }

    /// The natural loops. The preheader of one with several entering blocks is the first of those.
    pub(super) fn find_loops(&self) -> Vec<NaturalLoop> {
        let successors = self.list_successors();
        let mut predecessors = vec![Vec::new(); successors.len()];
        let mut latches = predecessors.clone();
        let (mut is_on_stack, mut stack) = (vec![None; successors.len()], vec![(0, successors[0].iter())]);
        is_on_stack[0] = Some(true);
        while let Some((block, edges)) = stack.last_mut() {
            let (block, Some(&next)) = (*block, edges.next()) else {
                is_on_stack[*block] = Some(false);
                stack.pop();
                continue;
            };
            predecessors[next].push(block);
            match is_on_stack[next] {
                Some(true) => latches[next].push(block),
                Some(false) => {}
                None => {
                    is_on_stack[next] = Some(true);
                    stack.push((next, successors[next].iter()));
                }
            }
        }
        let build_loop = |(header, mut pending): (usize, Vec<usize>)| {
            let (mut blocks, mut members) = (vec![header], FxHashSet::from_iter([header]));
            while let Some(block) = pending.pop() {
                if members.insert(block) {
                    blocks.push(block);
                    pending.extend(&predecessors[block]);
                }
            }
            // If the entry is reached, the header does not dominate the latch.
            let preheader = *predecessors[header].iter().find(|it| !members.contains(it) && !members.contains(&0))?;
            let targets = blocks.iter().flat_map(|&block| &successors[block]);
            let exits = targets.copied().filter(|&block| members.insert(block)).collect();
            Some(NaturalLoop { preheader, blocks, exits })
        };
        latches.into_iter().enumerate().filter(|it| !it.1.is_empty()).filter_map(build_loop).collect()
    }
}
