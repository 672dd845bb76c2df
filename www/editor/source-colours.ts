/** Colours the source column's lines in sight. */
import type { ChangedRange } from "@lezer/common";
import { type Extension, RangeSetBuilder } from "@codemirror/state";
import { Decoration, type DecorationSet, type EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";

/** `tools/bundle.ts` defines it. */
declare const HIGHLIGHTER_PATH: string;

/** A longer text stays plain, since it is parsed on the page's own thread. */
const MAX_COLOURED_LENGTH = 200_000;

export async function loadSourceColours(): Promise<Extension> {
  const { CppHighlighter } = (await import(new URL(HIGHLIGHTER_PATH, document.baseURI).href)) as typeof import("./cpp-highlighter");
  return ViewPlugin.define(
    (view) => {
      const highlighter = new CppHighlighter();
      const parse = ({ state: { doc } }: EditorView, changes?: ChangedRange[]): void => {
        if (doc.length > MAX_COLOURED_LENGTH) highlighter.parse("");
        else highlighter.parse(doc.toString(), changes);
      };
      const decorate = ({ viewport }: EditorView): DecorationSet => {
        const builder = new RangeSetBuilder<Decoration>();
        highlighter.visitTokens(viewport.from, viewport.to, (from, to, className) => {
          builder.add(from, to, Decoration.mark({ class: className }));
        });
        return builder.finish();
      };
      parse(view);
      return {
        decorations: decorate(view),
        update(update: ViewUpdate) {
          const changes: ChangedRange[] = [];
          update.changes.iterChangedRanges((fromA, toA, fromB, toB) => changes.push({ fromA, toA, fromB, toB }));
          if (update.docChanged) parse(update.view, changes);
          if (update.docChanged || update.viewportChanged) this.decorations = decorate(update.view);
        },
      };
    },
    { decorations: (plugin) => plugin.decorations },
  );
}
