// Generated from `crates/core/src/commands`. To update it, run `UPDATE_EXPECT=1 cargo test -p phiddle-core --lib`.
// Results that `phiddle --json` prints too have the same fields.

export type LlvmVersion = 22 | 23;

export type Analysis = "dominators" | "dominator-tree" | "post-dominators" | "frontiers" | "loops" | "liveness" | "def-use" | "sccp";

/** A set of rules beyond LLVM's own. */
export type Abi = "i1" | "pnacl";

/** A `load` or a `store`. */
export type Access = {
  /** The verdict of its signed reading. */
  verdict: Monotonicity,
  /** The instruction. */
  key: Key,
  /** Its text. */
  text: string,
  /** Whether it writes. */
  is_store: boolean,
  /** How many bytes it accesses, if that is fixed. */
  size: number | null,
  /** Its innermost loop, as a position in [`Nests::loops`]. */
  in_loop: number | null,
  /** The pointer that its offset counts from. */
  base: string,
  /** Its offset in bytes. */
  expression: string,
  /** The offset read as a signed number. */
  signed: Reading,
  /** The offset read as an unsigned number. */
  unsigned: Reading,
};

export type BlockGeometry = {
  name: string,
  /** With `y`, the top left corner. */
  x: number,
  y: number,
  width: number,
  height: number,
};

/** What to run. It is part of a [`Playground`](crate::Playground), and so a stored format. */
export type Call = {
  /** The function, without its `@`. If the module has none of that name, `main` or else the one on screen. */
  function: string,
  /** A text for each parameter. An empty or absent one stands for zero, or for a pointer to zeros. */
  arguments: Array<string>,
  /** What the program can read. */
  input: string,
  /** Whether to go on after undefined behaviour. */
  keep_going: boolean,
  /** Whether the function is run by itself, as the checker runs it: what is only declared has a stand-in. */
  has_stand_ins: boolean,
};

/** The options of `cfg`. */
export type CfgOptions = Partial<{
  /** An analysis to draw on the graph. */
  show: Analysis,
  /** The default is `svg`. */
  format: GraphFormat,
  /** Gives an SVG the dark theme's colours. */
  dark: boolean,
  /** Leaves change marks and traces out of an SVG. */
  clean: boolean,
  /** Draws the graphs before and after the passes in one SVG. */
  compare: boolean,
  /** Verifies and prints for this LLVM version alone. By default a module is valid if any accepts it. */
  llvm: LlvmVersion,
  /** The passes to run first, in order, as in `a,b<parameter>`. */
  passes: string,
  /** Removes `optnone` from every function, so that no pass skips it. */
  removeOptnone: boolean,
  /** Only this function. */
  function: string | null,
}>;

/** The options of `check`. With neither `after` nor `passes`, each `@src…` is compared with its `@tgt…`. */
export type CheckOptions = Partial<{
  /** The target module. Functions are paired by name. */
  after: string,
  /** The timeout for each function, in seconds. The default is 10. */
  timeout: number | null,
  /** Assumes that arguments, memory and the results of calls are never `undef`, even without `noundef`. */
  disableUndefInput: boolean,
  /** Checks each pass against the one before, as is always done for a pass log. */
  eachStep: boolean,
  /** Verifies and prints for this LLVM version alone. By default a module is valid if any accepts it. */
  llvm: LlvmVersion,
  /** The passes to run first, in order, as in `a,b<parameter>`. */
  passes: string,
  /** Removes `optnone` from every function, so that no pass skips it. */
  removeOptnone: boolean,
  /** Only this function. */
  function: string | null,
}>;

/** The result of `check`. */
export type Checked = {
  /** The worst of the functions' verdicts. */
  verdict: Refinement,
  /** The verdict on each function, and on each exported variable that differs. */
  functions: Array<FunctionVerdict>,
};

/** Whether two accesses can touch the same byte. */
export type Conflict = "independent" | "dependent" | "may-depend";

/** An input on which the target does not refine the source. */
export type Counterexample = {
  /** Each parameter with its argument. */
  arguments: Array<[string, string]>,
  /** What the source does. */
  before: string,
  /** What the target does. */
  after: string,
};

/** The answer for a pair of accesses. A store is also paired with itself, in other iterations. */
export type Dependence = {
  /** The access that comes first, as a position in [`Nests::accesses`]. */
  source: number,
  /** The other. */
  sink: number,
  /** `flow`, `anti` or `output`. */
  kind: "flow" | "anti" | "output",
  /** The answer. */
  answer: Conflict,
  /** The test that gave it, if one could run. */
  test: string | null,
  /** Why. */
  reason: string,
  /** For each loop around both, outermost first, where the sink's iteration can lie. Empty if they are independent. */
  levels: Array<Level>,
  /** What the tests would say if they ignored wrapping, where that kept them from running. This is unsound. */
  unguarded: string | null,
  /** A sentence that names two iterations at which they do touch the same byte, where the tests could not tell. */
  collision: string | null,
};

/** An error, a warning or a note. */
export type Diagnostic = {
  /** The position of its instruction in the source program, if that has debug information. */
  source?: SourcePosition,
  /** Whether it makes the module invalid. */
  severity: Severity,
  /** The name of its rule, as `phiddle explain` takes it. */
  code: string,
  /** What is wrong. */
  message: string,
  /** What to do about it. */
  help: string,
  /** Other ranges that are involved. */
  related: Array<RelatedRange>,
  /** Alternative fixes, the best first. */
  fixes: Array<Fix>,
  line: number,
  column: number,
  start: number,
  end: number,
};

export type EdgeGeometry = {
  from: string,
  to: string,
  label: string,
  back: boolean,
  trace: boolean,
  points: Array<[number, number]>,
};

/** The options of `explore`. */
export type ExploreOptions = Partial<{
  /** Verifies and prints for this LLVM version alone. By default a module is valid if any accepts it. */
  llvm: LlvmVersion,
  /** The timeout in seconds. The default is 10. */
  timeout: number | null,
  /** The most memory for visited states, in MiB, up to 1024 in WebAssembly. */
  maxMemory: number | null,
  /** Continues after a failure, and lists every outcome that a run can have. */
  outcomes: boolean,
  /** Turns partial-order reduction off: tries every order, even of steps that do not affect each other. */
  noReduction: boolean,
}>;

/** Whether any interleaving fails. */
export type ExploreVerdict = "pass" | "fail" | "unknown";

/** The result of `explore`. */
export type Explored = {
  /** The verdict. */
  verdict: ExploreVerdict,
  /** The verdict as a phrase. */
  message: string,
  /** The line that it is about. */
  line: number | null,
  /** That line's position in the source program, if it has debug information. */
  source?: SourcePosition,
  /** What the verdict does not cover. */
  notes: Array<string>,
  /** The number of states visited. */
  states: number,
  /** The number of steps tried. */
  steps: number,
  /** For a failure: its kind. */
  kind?: string,
  /** For a failure: the schedule that leads to it, as `phiddle link --schedule` takes it. */
  moves?: string,
  /** For a failure: what each step of that schedule does. */
  schedule?: Array<ScheduleEvent>,
  /** The outcomes, if they were requested. */
  outcomes?: Array<string>,
  /** Whether those are all. */
  complete?: boolean,
  /** For a failure in one thread: its call stack and its origin. */
  report?: Report,
};

/** What a reduction keeps. */
export type FaultKind = "invalid" | "wrong" | "undefined";

/** Edits that fix a diagnostic. */
export type Fix = {
  /** What they do. */
  title: string,
  /** The edits, whose offsets refer to the text before any of them. */
  edits: Array<TextEdit>,
};

/** The options of a command that works on functions, after passes. */
export type FunctionOptions = Partial<{
  /** Verifies and prints for this LLVM version alone. By default a module is valid if any accepts it. */
  llvm: LlvmVersion,
  /** The passes to run first, in order, as in `a,b<parameter>`. */
  passes: string,
  /** Removes `optnone` from every function, so that no pass skips it. */
  removeOptnone: boolean,
  /** Only this function. */
  function: string | null,
}>;

/** The verdict on one global. */
export type FunctionVerdict = {
  /** The global, without its `@`. */
  name: string,
  /** If each step is checked: the pass, or the passes that a log does not separate. */
  step?: string,
  /** The verdict. */
  verdict: Refinement,
  /** The verdict as a sentence. */
  message: string,
  /** If it is proved: the changed functions that it reaches, which the proof assumes to be refined too. */
  changed_callees?: Array<string>,
  /** If it is wrong: the input that shows it. */
  counterexample?: Counterexample,
  /** If it is tested: the number of inputs. */
  inputs?: number,
};

/** Where a function's blocks and edges are, as `phiddle cfg --format json` prints it. */
export type Geometry = {
  name: string,
  width: number,
  height: number,
  blocks: Array<BlockGeometry>,
  edges: Array<EdgeGeometry>,
};

/** The file format of a graph. */
export type GraphFormat = "svg" | "dot";

/** The options of `layout`. */
export type GraphOptions = Partial<{
  /** An analysis to draw on the graph. */
  show: Analysis,
  /** Verifies and prints for this LLVM version alone. By default a module is valid if any accepts it. */
  llvm: LlvmVersion,
  /** The passes to run first, in order, as in `a,b<parameter>`. */
  passes: string,
  /** Removes `optnone` from every function, so that no pass skips it. */
  removeOptnone: boolean,
  /** Only this function. */
  function: string | null,
}>;

/** A value or block of the function on screen. It is the same in every pane, and on both sides of a comparison. */
export type Key = {
  "Argument": number
} | {
  "Inst": number
} | {
  "Block": number
};

/** The result of `layout`. */
export type Layout = {
  /** The graph of each function. */
  functions: Array<Geometry>,
};

/** A lesson, and where its reader is. It is part of a [`Playground`], and so a stored format. */
export type LessonState = {
  /** The whole lesson, so that a link or a draft needs nothing from the site. */
  markdown: string,
  /** The step on screen, from 0. */
  step: number,
  /** For one of the site's own lessons, the name under which progress is kept. A link's is overlooked. */
  name: string | null,
  /** The reader's work on the other steps, each with the step's index and without a lesson of its own. */
  answers: Array<[number, Playground]>,
};

/** A dependence, as one loop sees it. */
export type Level = {
  /** The loop. */
  header: string,
  /** How the source's iteration can compare with the sink's: `<`, `=`, `>`, `<=`, `>=`, `<>` or `*`. */
  direction: string,
  /** The sink's iteration less the source's, if that is fixed. */
  distance: string | null,
};

/** The options of `link`. */
export type LinkOptions = Partial<{
  /** Where the page is served. It is required. */
  base: string,
  /** Verifies and prints for this LLVM version alone. By default a module is valid if any accepts it. */
  llvm: LlvmVersion,
  /** The pipeline, as in `a,b<parameter>`. */
  passes: string,
  /** The function that the page shows. */
  function: string | null,
  /** An analysis to draw on the graph. */
  show: Analysis,
  /** An ABI that the module must conform to. */
  abi: Abi | null,
}> & {
  base: string
};

/** A natural loop. */
export type Loop = {
  /** Its header. */
  key: Key,
  /** The header's name, with its sigil. */
  header: string,
  /** 1 for an outermost loop. */
  depth: number,
  /** How often control goes back to the header: one less than the header runs. */
  backedges: string | null,
  /** A number that this never exceeds. */
  most_backedges: string | null,
  /** The header's phis that follow a recurrence. */
  recurrences: Array<Recurrence>,
};

/** The tab's settings. They are part of a link, so a field may be added but never renamed or removed. */
export type LoopOptions = {
  /** Symbols, with their sigils, and what was typed for each. What is no number sets nothing. */
  settings: Array<[string, string]>,
  /** Whether to show what the tests would conclude without their guard. */
  unguarded: boolean,
};

/** The options of `loops`. */
export type LoopsOptions = Partial<{
  /** Values for integers from outside the loops, as in `{ n: 100 }`. The `%` of a name may be left out. */
  set: Record<string, number | bigint>,
  /** Verifies and prints for this LLVM version alone. By default a module is valid if any accepts it. */
  llvm: LlvmVersion,
  /** The passes to run first, in order, as in `a,b<parameter>`. */
  passes: string,
  /** Removes `optnone` from every function, so that no pass skips it. */
  removeOptnone: boolean,
  /** Only this function. */
  function: string | null,
}>;

/** The result of `loops`. */
export type LoopsResult = {
  /** The loops of each function. */
  functions: Array<Nests>,
};

/** How an offset moves, over the iterations in which its access runs. */
export type Monotonicity = "invariant" | "monotonic" | "unknown";

/** One function's loops. Integers of the IR are text. */
export type Nests = {
  /** The function, without its `@`. */
  name: string,
  /** Each loop, followed by the loops inside it. */
  loops: Array<Loop>,
  /** Each `load` and `store`, in the order of the text. */
  accesses: Array<Access>,
  /** Each pair of accesses in loops, one of them a store, that may be to the same object. */
  dependences: Array<Dependence>,
  /** The integers that `set` can give a value. */
  symbols: Array<string>,
  /** Whether a loop keeps its variables in memory, where `mem2reg` would show them. */
  needs_ssa: boolean,
  /** What was left out, and why. */
  notes: Array<string>,
};

/** The result of `opt`. */
export type Optimised = {
  /** The module after the passes. */
  text: string,
  /** The remarks of the passes. */
  remarks: Array<Remark>,
  /** How many functions were skipped, being `optnone`. */
  skipped: number,
};

/** One entry of the pipeline. */
export type Pass = {
  /** The name, as `--passes` takes it. */
  name: string,
  /** What stands between the angle brackets, or nothing. */
  parameter: string,
  /** Whether the pass is skipped. */
  off: boolean,
};

/** A row of the pass menu. */
export type PassInfo = {
  /** The name. */
  name: string,
  /** What it does, in one line. */
  summary: string,
  /** The heading that it stands under. */
  group: string,
  /** How `opt` spells it, if `opt` has it. */
  in_opt: string | null,
  /** What its parameter means, if it takes one. */
  parameter: string | null,
};

/** The options of `opt`. */
export type PassOptions = Partial<{
  /** Verifies and prints for this LLVM version alone. By default a module is valid if any accepts it. */
  llvm: LlvmVersion,
  /** The passes to run, in order, as in `a,b<parameter>`. */
  passes: string,
  /** Removes `optnone` from every function, so that no pass skips it. */
  removeOptnone: boolean,
}>;

/** An instruction. */
export type Place = {
  /** Its function, with the `@`. */
  function: string,
  /** Its line. */
  line: number,
  /** Its position in the source program, if it has debug information. */
  source?: SourcePosition,
};

/** The user's work. */
export type Playground = {
  /** The IR, or a pass log. */
  text: string,
  /** The pipeline. */
  passes: Array<Pass>,
  /** The function on screen, without its `@`. */
  function: string | null,
  /** Where in the text the selected value or block is defined, in UTF-16 code units. */
  selection: number | null,
  /** The selected [`Key`](crate::Key) of `function`, if no offset selects it. It is text, so that an unknown one
   * spoils no link. */
  selection_key: string | null,
  /** The further rules that the text is held to. */
  abi: Abi | null,
  /** The LLVM version that the text is verified and printed for; without it, whichever accepts the text. */
  llvm: number | null,
  /** The steps that are compared; without it, the input and the last step. */
  stage: StepRange | null,
  /** What the Run tab runs, if that is open. */
  call: Call | null,
  /** The name of the [`Overlay`](crate::Overlay) on the graphs. It is text, so that an unknown one spoils no link. */
  overlay: string | null,
  /** The round of it; without one, the fixed point. */
  round: number | null,
  /** The lesson or exercise beside the panes. */
  lesson: LessonState | null,
  /** The settings of the Loops tab, if that is open. */
  loops: LoopOptions | null,
  /** Whether the Check tab is open. */
  check: boolean,
  /** Whether checks assume that no input is `undef`. */
  disable_undef_input: boolean,
  /** The schedule of the Threads tab, if that is open. */
  threads: Schedule | null,
  /** How the panes are arranged; without it, they stay as they are. */
  screen: ScreenState | null,
  /** The answer to the question of the lesson's step. */
  prediction: Prediction | null,
  /** The source file that `text` comes from. If `text` is empty, the page compiles it. */
  source: SourceFile | null,
};

/** An answer to a [`Question`]. It is part of a [`Playground`], and so a stored format. */
export type Prediction = {
  /** The names of the picked candidates. */
  picks: Array<string>,
  /** Whether the picks are final, and the solution is shown. */
  is_submitted: boolean,
};

/** The options of a command that only reads a module. */
export type ReadOptions = Partial<{
  /** Verifies and prints for this LLVM version alone. By default a module is valid if any accepts it. */
  llvm: LlvmVersion,
}>;

/** The verdict on one reading of an offset. */
export type Reading = {
  /** The verdict. */
  verdict: Monotonicity,
  /** The subexpression that stands in the way of a proof. */
  blame: string | null,
  /** What is wrong with that. */
  why: string | null,
  /** Proof that the offset is not monotonic. */
  witness: Witness | null,
};

/** A value as a function of the iteration. */
export type Recurrence = {
  key: Key,
  name: string,
  expression: string,
};

/** The options of `reduce`. */
export type ReduceOptions = Partial<{
  /** The fault to keep. The default is the first of the three that the module has. */
  keep: FaultKind | null,
  /** The target module. The result then has the first wrong function as `@src` and `@tgt`. */
  after: string,
  /** The timeout in seconds. The default is 10. */
  timeout: number | null,
  /** Assumes that arguments, memory and the results of calls are never `undef`, even without `noundef`. */
  disableUndefInput: boolean,
  /** Verifies and prints for this LLVM version alone. By default a module is valid if any accepts it. */
  llvm: LlvmVersion,
  /** The default is the only function, or else `main`. */
  function: string | null,
  /** One for each parameter: a number, or text such as `{1, 2}`, `null` or `i32[1, 2]`. For `main`, its `argv`. */
  arguments: (string | number | bigint | boolean)[],
  /** Standard input. */
  input: string,
  /** Continues after undefined behaviour, and reports each instruction once. */
  keepGoing: boolean,
  /** Gives each function that is only declared a stub that prints its arguments, as `check` does. */
  standIns: boolean,
  /** The most instructions to run. The default is 100 million. */
  maxSteps: number | null,
  /** The most memory to use, in MiB, up to 1024. */
  maxMemory: number | null,
  /** The deepest that calls may nest. */
  maxDepth: number | null,
  /** The most bytes to print. */
  maxOutput: number | null,
}>;

/** The result of `reduce`. */
export type Reduced = {
  /** The smallest module that was found to have the fault. */
  text: string,
  /** The kind of fault that it keeps. */
  kept: FaultKind,
  /** That fault, as a phrase. */
  message: string,
  /** The number of lines of the input, with those of any target module. */
  linesBefore: number,
  /** The number of lines of `text`. */
  linesAfter: number,
  /** The number of candidates that were tested. */
  tests: number,
  /** Whether the timeout ended the search, so that `text` may shrink further. */
  timedOut: boolean,
};

/** Whether the target refines the source, from the worst verdict to the best. */
export type Refinement = "wrong" | "unknown" | "tested" | "proved";

/** Another range that a diagnostic refers to. */
export type RelatedRange = {
  /** Its part in the diagnostic. */
  label: string,
  line: number,
  column: number,
  start: number,
  end: number,
};

/** What a pass did, or why it did nothing. */
export type Remark = {
  /** The pass, with its parameter. */
  pass: string,
  /** The function or other global, with its `@`. */
  global: string,
  /** The line of the input, from 1. */
  line: number,
  /** Whether it reports a change. */
  changed: boolean,
  /** Its text. */
  message: string,
};

/** Undefined behaviour. */
export type Report = {
  /** What happened. */
  message: string,
  /** The instruction, and then the calls that led to it. */
  stack: Array<Place>,
  /** Where the poison, the undefined value or the memory came from. */
  blame: UbOrigin | null,
};

/** The result of `run`. */
export type Run = {
  /** How it ended. */
  end: RunEnd,
  /** What was returned, with its type, as in `i32 6`. */
  value: string | null,
  /** Why the run ended, unless it returned or exited. */
  message: string | null,
  /** The exit status that `phiddle run` has. */
  status: number,
  /** Standard output. */
  stdout: string,
  /** Standard error. */
  stderr: string,
  /** The undefined behaviour. */
  reports: Array<Report>,
};

/** How a run ended. */
export type RunEnd = "returned" | "exited" | "undefined" | "aborted" | "unsupported" | "limit";

/** The options of `run`. */
export type RunOptions = Partial<{
  /** Verifies and prints for this LLVM version alone. By default a module is valid if any accepts it. */
  llvm: LlvmVersion,
  /** The default is the only function, or else `main`. */
  function: string | null,
  /** One for each parameter: a number, or text such as `{1, 2}`, `null` or `i32[1, 2]`. For `main`, its `argv`. */
  arguments: (string | number | bigint | boolean)[],
  /** Standard input. */
  input: string,
  /** Continues after undefined behaviour, and reports each instruction once. */
  keepGoing: boolean,
  /** Gives each function that is only declared a stub that prints its arguments, as `check` does. */
  standIns: boolean,
  /** The most instructions to run. The default is 100 million. */
  maxSteps: number | null,
  /** The most memory to use, in MiB, up to 1024. */
  maxMemory: number | null,
  /** The deepest that calls may nest. */
  maxDepth: number | null,
  /** The most bytes to print. */
  maxOutput: number | null,
}>;

/** The interleaving to show. It is part of a [`Playground`](crate::Playground), and so a stored format. */
export type Schedule = {
  /** The threads that move, as in `0,0,1,2:1`. Without it, the failing schedule that the search finds. */
  moves: string | null,
  /** How many of the moves have been made; without it, all. */
  at: number | null,
};

/** One step of a schedule. */
export type ScheduleEvent = {
  /** The thread, from 0. */
  thread: number,
  /** The line of its instruction. */
  line: number | null,
  /** That instruction's position in the source program, if it has debug information. */
  source?: SourcePosition,
  /** What it does. */
  action: string,
};

/** The arrangement of the panes. Names are text, so that an unknown one spoils no link. */
export type ScreenState = {
  /** `text` or `graph`; otherwise both are shown. */
  layout: string,
  /** The pane that a phone shows: `before`, `after`, `cfg-before`, `cfg-after` or `details`. */
  pane: string,
  /** Whether that pane fills a large screen too. */
  is_maximized: boolean,
  /** Whether the graph before is shown where only one graph fits. */
  prefers_graph_before: boolean,
  /** Whether the type is large. */
  is_presenting: boolean,
  /** Whether graphs show instructions; without it, that depends on their size. */
  shows_instructions: boolean | null,
};

/** How bad a problem is. */
export type Severity = "error" | "warning" | "note";

/** What ties IR to the source file that it was compiled from. The hashes are 32-bit FNV-1a of UTF-8. */
export type SourceBuild = {
  /** The hash of the language, the flags and the text, joined by line feeds. */
  source_hash: number,
  /** The hash of the IR. */
  ir_hash: number,
  /** `LINE:COLUMN` for each instruction of the IR in order, joined by spaces. It is empty if the IR has debug information. */
  positions: string,
};

/** A source file beside the IR. */
export type SourceFile = {
  /** `c` or `c++`. */
  language: string,
  /** Its content. */
  text: string,
  /** Clang's flags, as a shell would split them. */
  flags: string,
  /** Its name in the debug information of IR that was compiled elsewhere. Such a file is shown and never compiled. */
  name: string | null,
  /** The last compilation that succeeded. */
  build: SourceBuild | null,
};

/** A position in a source file. */
export type SourcePosition = {
  /** The name of the file, as the compiler recorded it. */
  file: string,
  /** The line, from 1. */
  line: number,
  /** The column in bytes, from 1; 0 if it is unknown. */
  column: number,
  /** The function, as the source names it. */
  function: string | null,
  /** The position of the call that this code was inlined at. */
  inlinedAt?: SourcePosition,
};

/** A range of the text. Lines and columns count from 1, columns in characters; `start` and `end` count bytes of UTF-8. */
export type Span = {
  line: number,
  column: number,
  start: number,
  end: number,
};

/** Two steps to compare. Step 0 is the input, and step `n` the output of the `n`th pass. */
export type StepRange = {
  /** The step on the left. */
  before: number,
  /** The step on the right. */
  after: number,
};

/** Replaces the bytes from `start` to `end` with `text`. */
export type TextEdit = {
  start: number,
  end: number,
  text: string,
};

/** An earlier instruction that has a part in undefined behaviour. */
export type UbOrigin = {
  /** Its part. */
  message: string,
  /** The instruction. */
  place: Place,
};

/** The result of `verify`. */
export type Verdict = {
  /** Whether no diagnostic is an error. */
  valid: boolean,
  /** Every error, warning and note, in the order of the text. */
  diagnostics: Array<Diagnostic>,
};

/** The options of `verify`. */
export type VerifyOptions = Partial<{
  /** Verifies and prints for this LLVM version alone. By default a module is valid if any accepts it. */
  llvm: LlvmVersion,
  /** An ABI that a valid module must conform to. */
  abi: Abi | null,
  /** Lets the PNaCl ABI admit debug information. */
  allowDebugInfo: boolean,
  /** Completes what was pasted without its declarations, and lists each assumption as a note. */
  fragment: boolean,
}>;

/** Three iterations of one loop, in order, over which an offset both rises and falls. Other loops are in their first. */
export type Witness = {
  header: string,
  iterations: [string, string, string],
  offsets: [string, string, string],
};
