/** The source column: its editor, its flags and Clang's diagnostics. It shows what Rust gives it, and reports each edit. */
import { history, historyKeymap, insertNewlineKeepIndent } from "@codemirror/commands";
import { lintGutter, nextDiagnostic, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension, StateEffect, type Text } from "@codemirror/state";
import { EditorView, highlightActiveLineGutter, highlightSpecialChars, keymap, lineNumbers, placeholder, tooltips } from "@codemirror/view";
import { applyEdits, diagnostic } from "./assistance";
import { defaultKeymap } from "./default-keymap";
import { typeOverSelection } from "./documents";
import { createButton, createElement, createProse } from "./elements";
import type { Problem } from "./host";
import { markLines, marks } from "./marks";
import { loadSourceColours } from "./source-colours";

/** See `SourceFile` in `crates/protocol`. */
interface SourceFile {
  language: string;
  text: string;
  flags: string;
  name?: string;
}

/** What the column shows. A part that is missing stays as it is. */
export interface SourceModel {
  /** Another file, which starts a new undo history. */
  file?: SourceFile;
  /** The diagnostics of the text that was reported last. */
  problems?: Problem[];
  /** The line to light, or 0. */
  line: number;
  isReadOnly: boolean;
  isIrEdited: boolean;
  isCompiling: boolean;
}

/** What Rust offers the column. */
export interface SourceHost {
  reportEdit(language: string, text: string, flags: string): void;
  selectLine(line: number): void;
  /** Compiles, even if that replaces edits of the IR. */
  compile(): void;
}

class SourceColumn {
  private readonly view = new EditorView();
  private readonly language = createElement("select", "field", new Option("C", "c"), new Option("C++", "c++"));
  private readonly flags = createElement("input", "");
  private readonly fileName = createElement("code", "");
  private readonly problems = createElement("div", "notes");
  private readonly editedNotice: HTMLElement;
  private colours: Extension = [];
  private isColoured = true;
  /** The text that Rust was last told of, and so the one that its diagnostics are for. */
  private reportedText?: Text;

  constructor(private readonly host: SourceHost) {
    this.language.ariaLabel = "Language";
    Object.assign(this.flags, { ariaLabel: "Flags", placeholder: "Flags, such as -std=c23 -Wall", spellcheck: false, autocapitalize: "off" });
    for (const field of [this.language, this.flags]) {
      field.addEventListener("input", () => {
        this.reportEdit();
      });
    }
    const compile = createButton("button", "Replace the IR", () => {
      host.compile();
    });
    this.editedNotice = createElement("div", "notice", createElement("span", "", "The IR was edited, so it no longer follows the source."), compile);
    this.problems.dataset.testid = "source-problems";
    const settings = createElement("div", "source-settings", this.language, this.flags, this.fileName);
    document.querySelector("#source")?.append(settings, this.editedNotice, createElement("div", "body", createElement("div", "editor", this.view.dom)), this.problems);
    // Without colours, as when the network has gone, editing still works.
    loadSourceColours().then(
      (colours) => {
        this.colours = colours;
        if (this.isColoured) this.view.dispatch({ effects: StateEffect.appendConfig.of(colours) });
      },
      () => undefined,
    );
  }

  private reportEdit(): void {
    this.reportedText = this.view.state.doc;
    this.host.reportEdit(this.language.value, this.reportedText.toString(), this.flags.value);
  }

  private loadFile({ language, text, flags, name }: SourceFile, isReadOnly: boolean): void {
    [this.language.value, this.flags.value, this.fileName.textContent] = [language, flags, name ?? ""];
    this.language.hidden = this.flags.hidden = name !== undefined;
    this.language.disabled = this.flags.disabled = isReadOnly;
    this.isColoured = name === undefined || /\.(c|h|cc|hh|[ch](pp|xx|\+\+))$/i.test(name);
    const isFixed = isReadOnly || name !== undefined;
    const extensions = [
      isFixed ? [EditorState.readOnly.of(true), EditorState.changeFilter.of(() => false)] : [],
      [lintGutter(), lineNumbers(), highlightActiveLineGutter(), highlightSpecialChars(), history(), marks, EditorView.lineWrapping],
      this.isColoured ? this.colours : [],
      placeholder("Type or paste C or C++"),
      tooltips({ parent: document.body }),
      keymap.of([{ key: "Enter", run: insertNewlineKeepIndent }, ...defaultKeymap, ...historyKeymap, { key: "F8", run: nextDiagnostic }]),
      EditorState.languageData.of(() => [{ commentTokens: { line: "//" } }]),
      EditorView.contentAttributes.of({ "aria-label": "Source code", tabindex: "0" }),
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length), beforeinput: typeOverSelection }),
      EditorView.updateListener.of(({ docChanged, selectionSet, state }) => {
        if (docChanged) this.reportEdit();
        if (docChanged || selectionSet) this.host.selectLine(state.doc.lineAt(state.selection.main.head).number);
      }),
    ];
    this.view.setState(EditorState.create({ doc: text, extensions }));
    this.reportedText = this.view.state.doc;
    this.problems.replaceChildren();
  }

  private createProblemRow(problem: Problem, doc: Text): HTMLElement {
    const { from } = problem.range;
    const line = doc.lineAt(from);
    const reveal = createButton("message", "", () => {
      this.view.dispatch({ selection: { anchor: Math.min(from, this.view.state.doc.length) }, scrollIntoView: true });
      this.view.focus();
    });
    const position = createElement("span", "place", `${line.number}:${from - line.from + 1}`);
    reveal.append(position, createElement("span", problem.severity, `${problem.severity}: `), ...createProse(problem.message).childNodes);
    const fixes = problem.fixes.map(({ title, edits }) =>
      createButton("button fix", title, () => {
        if (this.view.state.doc === doc) applyEdits(this.view, edits);
      }),
    );
    const help = problem.help ? [createElement("span", "help", problem.help)] : [];
    return createElement("div", "problem", createElement("div", "headline", reveal, ...fixes, ...help));
  }

  show({ file, problems, line, isReadOnly, isIrEdited, isCompiling }: SourceModel): void {
    if (file) this.loadFile(file, isReadOnly);
    const { state } = this.view;
    if (problems && state.doc === this.reportedText && problems.every(({ range }) => range.to <= state.doc.length)) {
      this.view.dispatch(setDiagnostics(state, problems.map((problem) => diagnostic(problem, state.doc))));
      this.problems.replaceChildren(...problems.map((problem) => this.createProblemRow(problem, state.doc)));
    }
    this.editedNotice.hidden = !isIrEdited || isReadOnly;
    this.view.dom.ariaBusy = String(isCompiling);
    const starts = line > 0 && line <= state.doc.lines ? [state.doc.line(line).from] : [];
    const effects = markLines(this.view.state, starts.map((at) => ({ at, mark: "lit" })));
    if (effects.length === 0) return;
    const scrolls = this.view.hasFocus ? [] : starts.map((at) => EditorView.scrollIntoView(at, { y: "nearest", yMargin: 40 }));
    this.view.dispatch({ effects: [...effects, ...scrolls] });
  }
}

let column: SourceColumn | undefined;

export function showSource(model: SourceModel, host: SourceHost): void {
  (column ??= new SourceColumn(host)).show(model);
}
