/** Keeps each document's undo history apart from the others'. */
import { history, historyField, redoDepth, undoDepth } from "@codemirror/commands";
import { Compartment, EditorState, type Extension, type Transaction } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import type { Host } from "./host";

/** The fraction of the text from which pasting over a selection replaces the document. */
const REPLACED_FRACTION = 0.9;
const MAX_TITLE_LENGTH = 60;
const SERIALIZED_FIELDS = { history: historyField };
const historyCompartment = new Compartment();

/** Left to itself, Chromium types over a selection of highlighted lines with inline styles, which the policy refuses. */
export function typeOverSelection(event: InputEvent, view: EditorView): boolean {
  const { state } = view;
  if (event.inputType !== "insertText" || !event.data || state.selection.main.empty || state.readOnly) return false;
  view.dispatch(state.replaceSelection(event.data), { userEvent: "input.type", scrollIntoView: true });
  return true;
}

export const documentExtensions: Extension = [
  historyCompartment.of(history()),
  EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
];

/** A document's part in the editor. */
export interface Snapshot {
  text: string;
  /** The selection and the undo history. */
  state: object;
  /** Whether the text is blank, with nothing to undo or redo. */
  isEmpty: boolean;
  lineCount: number;
  /** The start of the first line that is not blank. */
  firstLine: string;
}

export function takeSnapshot(editorState: EditorState): Snapshot {
  const { doc: text, ...state } = editorState.toJSON(SERIALIZED_FIELDS) as { doc: string };
  const firstLine = /\S.*/.exec(text)?.[0].slice(0, MAX_TITLE_LENGTH) ?? "";
  const lineCount = editorState.doc.lines - Number(text === "" || text.endsWith("\n"));
  const isEmpty = firstLine === "" && undoDepth(editorState) + redoDepth(editorState) === 0;
  return { text, state, isEmpty, lineCount, firstLine };
}

/** The editor's state for `text`, with the selection and the undo history in `state` if CodeMirror can read them. */
export function createState(text: string, state: object | undefined, extensions: Extension): EditorState {
  try {
    if (state) return EditorState.fromJSON({ ...state, doc: text }, { extensions }, SERIALIZED_FIELDS);
  } catch {
    // Another release of CodeMirror wrote `state`.
  }
  return EditorState.create({ doc: text.replace(/^\uFEFF/, ""), extensions });
}

/** Whether the user selected the whole text, and typed over it, pasted over it or deleted it. */
function isReplacement(transaction: Transaction): boolean {
  const { doc, selection } = transaction.startState;
  const { from, to } = selection.main;
  if (!transaction.isUserEvent("input") && !transaction.isUserEvent("delete")) return false;
  if (to === from || to - from < REPLACED_FRACTION * doc.length) return false;
  let removedLength = 0;
  transaction.changes.iterChangedRanges((start, end) => (removedLength += end - start));
  const isRestBlank = !/\S/.test(doc.sliceString(0, from) + doc.sliceString(to));
  return 2 * removedLength > to - from && (isRestBlank || transaction.isUserEvent("input.paste"));
}

/** Applies `transactions`. If they replace the whole text, the host may refuse them, and the undo history starts anew. */
export function dispatchTransactions(host: Host, transactions: readonly Transaction[], view: EditorView): void {
  const last = transactions.at(-1);
  if (!last || !transactions.some(isReplacement) || !host.keepsDocuments()) {
    view.update(transactions);
  } else if (host.beginDocument()) {
    const removal = last.state.update({ effects: historyCompartment.reconfigure([]) });
    view.update([...transactions, removal, removal.state.update({ effects: historyCompartment.reconfigure(history()) })]);
  }
}
