/** Carries problems, hovers and navigation between Rust and CodeMirror. */
import { isolateHistory } from "@codemirror/commands";
import type { Diagnostic } from "@codemirror/lint";
import type { Extension, Text } from "@codemirror/state";
import { EditorView, hoverTooltip, keymap } from "@codemirror/view";
import { createElement, createProse } from "./elements";
import type { Edit, Host, Problem } from "./host";

export function applyEdits(view: EditorView, edits: Edit[]): void {
  const changes = edits.map(({ range, insert }) => ({ ...range, insert }));
  // Undo would otherwise take back what the user typed or pasted just before, too.
  view.dispatch({ changes, annotations: isolateHistory.of("full") });
}

export function diagnostic(problem: Problem, doc: Text): Diagnostic {
  return {
    ...problem.range,
    severity: problem.severity === "note" ? "info" : problem.severity,
    message: problem.message,
    renderMessage: () => createElement("div", "", createProse(problem.message), ...(problem.help ? [createProse(problem.help)] : [])),
    actions: problem.fixes.map((fix) => ({
      name: fix.title.replaceAll("`", ""),
      apply(view) {
        // The edits are only right for the text that they were made for.
        if (view.state.doc === doc) applyEdits(view, fix.edits);
      },
    })),
  };
}

export function assistance(host: Host): Extension {
  const atCaret = (act: (at: number) => void) => (view: EditorView) => {
    act(view.state.selection.main.head);
    return true;
  };
  const rename = ({ state }: EditorView) => {
    const { head } = state.selection.main;
    const line = state.doc.lineAt(head);
    host.rename(head, line.text, head - line.from);
    return true;
  };
  return [
    hoverTooltip(
      async (_view, at) => {
        const hover = await host.hover(at);
        if (!hover) return null;
        const dom = createElement("div", "cm-hover", ...(hover.code ? [createElement("pre", "", hover.code)] : []), createProse(hover.text));
        return { pos: hover.range.from, end: hover.range.to, above: true, create: () => ({ dom }) };
      },
      { hideOnChange: true },
    ),
    keymap.of([
      { key: "F12", run: atCaret(host.goToDefinition.bind(host)) },
      { key: "F2", run: rename },
    ]),
    EditorView.domEventHandlers({
      mousedown(event, view) {
        const at = event.ctrlKey || event.metaKey ? view.posAtCoords(event) : null;
        if (at !== null) host.goToDefinition(at);
        return at !== null;
      },
    }),
  ];
}
