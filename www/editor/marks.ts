/** Layers of decorations that Rust replaces whole, and that follow the text in between. */
import { type EditorState, type Range as Placed, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import type { LineMark, Note, Problem, Range } from "./host";

type Effects = StateEffect<unknown>[];

/** `RangeSet.eq` cannot replace this: it skips decorations that are not points, such as marks. */
function isSameSet(left: DecorationSet, right: DecorationSet): boolean {
  const [a, b] = [left.iter(), right.iter()];
  while (a.value && b.value && a.from === b.from && a.to === b.to && a.value.eq(b.value)) {
    a.next();
    b.next();
  }
  return !a.value && !b.value;
}

function layer() {
  const replace = StateEffect.define<DecorationSet>();
  const field = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update(set, transaction) {
      const effect = transaction.effects.find((candidate) => candidate.is(replace));
      return effect?.value ?? set.map(transaction.changes);
    },
    provide: (self) => EditorView.decorations.from(self),
  });
  /** No effect is needed if the layer has followed an edit to just this place, as it does for most keystrokes. */
  function show(state: EditorState, placed: Placed<Decoration>[]): Effects {
    const set = Decoration.set(placed, true);
    return isSameSet(state.field(field), set) ? [] : [replace.of(set)];
  }
  return { show, field };
}

const lines = layer();
const lit = layer();
const related = layer();
const noted = layer();

export const marks = [lines.field, lit.field, related.field, noted.field];

function span(range: Range, className: string, attributes?: Record<string, string>): Placed<Decoration>[] {
  return range.from < range.to ? [Decoration.mark({ class: className, attributes }).range(range.from, range.to)] : [];
}

export function markLines(state: EditorState, changed: LineMark[]): Effects {
  return lines.show(state, changed.map(({ at, mark }) => Decoration.line({ class: mark }).range(state.doc.lineAt(at).from)));
}

export function markSelection(state: EditorState, definition: Range | undefined, uses: Range[]): Effects {
  const defined = definition ? span(definition, "cm-definition") : [];
  return lit.show(state, [...defined, ...uses.flatMap((use) => span(use, "cm-use"))]);
}

export function markRelated(state: EditorState, problems: Problem[]): Effects {
  const places = problems.flatMap((problem) => problem.related);
  return related.show(state, places.flatMap(({ range, label }) => span(range, "cm-related", { title: label })));
}

export function markNotes(state: EditorState, notes: Note[]): Effects {
  const placed = notes.flatMap(({ at, text, is_next, stops }) => {
    const attributes = { "data-note": text, "data-run": `${is_next ? "next" : ""} ${stops ? "stops" : ""}` };
    return at === undefined ? [] : [Decoration.line({ attributes }).range(state.doc.lineAt(at).from)];
  });
  return noted.show(state, placed);
}
