/** What the Rust side offers the editor, and the data that they exchange. See `crates/protocol`. */

export interface Range {
  from: number;
  to: number;
}

export interface Edit {
  range: Range;
  insert: string;
}

export interface Problem {
  severity: "error" | "warning" | "note";
  code: string;
  message: string;
  help?: string;
  range: Range;
  related: { range: Range; label: string }[];
  fixes: { title: string; edits: Edit[] }[];
}

export interface Note {
  at?: number;
  text: string;
  is_next: boolean;
  stops: boolean;
}

export interface LineMark {
  at: number;
  mark: string;
}

export interface Hover {
  range: Range;
  code: string;
  text: string;
}

export interface Completions {
  from: number;
  options: { label: string; detail: string }[];
}

export interface Host {
  /** The tokens of one line, as triples of start, end and class number. */
  highlight(line: string): Uint32Array;
  /** The CSS class for a class number. */
  className(index: number): string;
  /** The text changed. `isTyped` holds for typing and pasting, and `isFromPage` for an edit or an undo from elsewhere. */
  edited(edits: Edit[], length: number, caret: number, isTyped: boolean, isFromPage: boolean): void;
  /** Whether replacing the whole text starts a new document. If not, it is an edit like any other. */
  keepsDocuments(): boolean;
  /** The whole text is about to be replaced. Returns whether it may be. */
  beginDocument(): boolean;
  /** The user asked for an undo, and there is nothing to undo. Returns whether the key is handled. */
  reportEmptyHistory(): boolean;
  /** The user moved the caret. */
  moved(caret: number): void;
  hover(at: number): Promise<Hover | undefined>;
  complete(at: number): Promise<Completions | undefined>;
  goToDefinition(at: number): void;
  /** `line` is the text of the line that holds `at`, and `column` the offset of `at` in it. */
  rename(at: number, line: string, column: number): void;
  /** The user clicked the number of the line whose first token is at `at`. */
  toggleBreakpoint(at: number): void;
}
