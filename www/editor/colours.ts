/** Colours the lines in sight with the Rust lexer's tokens. */
import { type Extension, RangeSetBuilder } from "@codemirror/state";
import { Decoration, type DecorationSet, type EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import type { Host } from "./host";

/** Past this column a line stays plain: it is a table of data, and colouring it would slow down typing. */
const COLOURED_COLUMNS = 4000;

export function colours(host: Host): Extension {
  const marks: Decoration[] = [];

  function decorate(view: EditorView): DecorationSet {
    const builder = new RangeSetBuilder<Decoration>();
    for (const block of view.viewportLineBlocks) {
      const line = view.state.doc.lineAt(block.from);
      const tokens = host.highlight(line.text.slice(0, COLOURED_COLUMNS));
      for (let i = 0; i < tokens.length; i += 3) {
        const [from = 0, to = 0, kind = 0] = tokens.subarray(i, i + 3);
        marks[kind] ??= Decoration.mark({ class: host.className(kind) });
        builder.add(line.from + from, line.from + to, marks[kind]);
      }
    }
    return builder.finish();
  }

  return ViewPlugin.define(
    (view) => ({
      decorations: decorate(view),
      update(update: ViewUpdate) {
        if (update.docChanged || update.viewportChanged) this.decorations = decorate(update.view);
      },
    }),
    { decorations: (plugin) => plugin.decorations },
  );
}
