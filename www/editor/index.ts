/** The editor as Rust sees it. It carries text and decorations, and decides nothing about IR. */
import { historyKeymap, insertNewlineKeepIndent, redo, selectAll, undo } from "@codemirror/commands";
import { diagnosticCount, lintGutter, nextDiagnostic, setDiagnostics } from "@codemirror/lint";
import { Annotation, Compartment, EditorState, type Extension, Transaction } from "@codemirror/state";
import { EditorView, type ViewUpdate, highlightActiveLineGutter, highlightSpecialChars, keymap, lineNumbers, placeholder, tooltips } from "@codemirror/view";
import { applyEdits, assistance, diagnostic } from "./assistance";
import { colours } from "./colours";
import { type Snapshot, createState, dispatchTransactions, documentExtensions, takeSnapshot } from "./documents";
import type { Edit, Host, LineMark, Note, Problem, Range } from "./host";
import { markLines, markNotes, markRelated, markSelection, marks } from "./marks";
import "./policy";

export { cancelLlvm, runLlvm, showSource } from "./llvm";

export { keepOffline } from "./offline";

export { fetchText, renderNotes } from "./site-files";

export { WebLock, requestPersistence } from "./storage";

/** Marks a transaction that Rust need not be told about. */
const known = Annotation.define<true>();

function report(host: Host, update: ViewUpdate): void {
  for (const transaction of update.transactions) {
    if (transaction.annotation(known)) continue;
    const caret = transaction.newSelection.main.head;
    if (transaction.docChanged) {
      const edits: Edit[] = [];
      transaction.changes.iterChanges((from, to, _from, _to, text) => {
        edits.push({ range: { from, to }, insert: text.toString() });
      });
      const isTyped = transaction.isUserEvent("input");
      const isFromPage = !isTyped && (transaction.annotation(Transaction.userEvent) === undefined || !update.view.hasFocus);
      host.edited(edits, transaction.newDoc.length, caret, isTyped, isFromPage);
    } else if (transaction.selection) {
      host.moved(caret);
    }
  }
}

export class Editor {
  private readonly view: EditorView;
  private readonly extensions: Extension;
  private readonly compartment = new Compartment();
  private typingAids: Extension = [];

  constructor(host: Host, isReadOnly: boolean) {
    this.extensions = [
      // Commands and typing obey the first. Fixes and the page's own edits need the second.
      isReadOnly ? [EditorState.readOnly.of(true), EditorState.changeFilter.of(() => false)] : [],
      lintGutter(),
      lineNumbers({
        domEventHandlers: {
          click(view, { from }) {
            host.toggleBreakpoint(from + view.state.doc.lineAt(from).text.search(/\S|$/));
            return false;
          },
        },
      }),
      highlightActiveLineGutter(),
      highlightSpecialChars(),
      documentExtensions,
      placeholder("Paste LLVM IR, C, C++, or a log from opt -print-after-all"),
      // Panes clip what overflows them.
      tooltips({ parent: document.body }),
      colours(host),
      marks,
      assistance(host),
      // Until the typing aids bring the other keys, the browser handles those.
      keymap.of([{ key: "Mod-a", run: selectAll }, { key: "Enter", run: insertNewlineKeepIndent }]),
      keymap.of([...historyKeymap, { key: "F8", run: nextDiagnostic }]),
      // This is reached when there is nothing to undo.
      keymap.of([{ key: "Mod-z", run: () => host.reportEmptyHistory() }]),
      EditorState.languageData.of(() => [{ commentTokens: { line: ";" } }]),
      EditorView.contentAttributes.of({ "aria-label": "LLVM IR", tabindex: "0" }),
      // A dropped file replaces the text, which is the page's business.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
      EditorView.updateListener.of((update) => {
        report(host, update);
      }),
    ];
    this.view = new EditorView({
      extensions: this.listExtensions(),
      dispatchTransactions(transactions, view) {
        dispatchTransactions(host, transactions, view);
      },
    });
    const loadTypingAids = async (): Promise<void> => {
      this.typingAids = (await import("./typing-aids")).createTypingAids(host);
      this.view.dispatch({ effects: this.compartment.reconfigure(this.typingAids) });
    };
    // Without them, as when the network has gone, editing still works.
    this.view.dom.addEventListener("focusin", () => void loadTypingAids().catch(() => undefined), { once: true });
  }

  private listExtensions(): Extension {
    return [this.compartment.of(this.typingAids), this.extensions];
  }

  element(): HTMLElement {
    return this.view.dom;
  }

  bytes(): Uint8Array {
    return new TextEncoder().encode(this.view.state.doc.toString());
  }

  takeSnapshot(): Snapshot {
    return takeSnapshot(this.view.state);
  }

  /** Shows another document. `state` is from its last snapshot, if it has one. */
  load(text: string, state?: object): void {
    this.view.setState(createState(text, state, this.listExtensions()));
    this.view.scrollDOM.scrollTo(0, 0);
  }

  /** Undoes the last edit, and returns whether there was one. */
  undo(): boolean {
    return undo(this.view);
  }

  /** Redoes the last edit that was undone, and returns whether there was one. */
  redo(): boolean {
    return redo(this.view);
  }

  apply(edits: Edit[]): void {
    applyEdits(this.view, edits);
  }

  /** Shows what the core found in today's text. Each argument may be missing, and then stays as it is. */
  decorate(problems?: Problem[], lines?: LineMark[], selection?: { definition?: Range; uses: Range[] }): void {
    const { state } = this.view;
    const effects = [
      ...(problems ? markRelated(state, problems) : []),
      ...(lines ? markLines(state, lines) : []),
      ...(selection ? markSelection(state, selection.definition, selection.uses) : []),
    ];
    if (problems && problems.length + diagnosticCount(state) > 0) {
      this.view.dispatch({ effects }, setDiagnostics(state, problems.map((problem) => diagnostic(problem, state.doc))));
    } else if (effects.length > 0) {
      this.view.dispatch({ effects });
    }
  }

  /** Shows what a run says beside the lines. */
  annotate(notes: Note[]): void {
    const effects = markNotes(this.view.state, notes);
    if (effects.length > 0) this.view.dispatch({ effects });
  }

  /** Scrolls to an offset unless it is in sight. `top` puts it at the top, and otherwise in the middle. */
  reveal(at: number, top: boolean): void {
    const line = this.view.lineBlockAt(at);
    const { scrollTop, clientHeight } = this.view.scrollDOM;
    const room = top ? clientHeight * 0.6 : clientHeight;
    if (line.top < scrollTop || line.bottom > scrollTop + room) {
      this.view.dispatch({ effects: EditorView.scrollIntoView(at, { y: top ? "start" : "center" }) });
    }
  }

  /** Moves the caret, and gives the editor the keyboard. */
  goTo(at: number): void {
    const anchor = Math.min(at, this.view.state.doc.length);
    this.view.dispatch({ selection: { anchor }, annotations: known.of(true) });
    this.reveal(anchor, false);
    this.focus();
  }

  focus(): void {
    this.view.focus();
  }
}
