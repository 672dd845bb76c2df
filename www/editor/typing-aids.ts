/** Completion, search and most editing keys. They are no part of the first view, and are loaded when the user turns to the editor. */
import { acceptCompletion, autocompletion, moveCompletionSelection } from "@codemirror/autocomplete";
import { search, searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import { keymap } from "@codemirror/view";
import { defaultKeymap } from "./default-keymap";
import type { Host } from "./host";

export function createTypingAids(host: Host): Extension {
  return [
    search({ top: true }),
    autocompletion({
      icons: false,
      // Enter must end the line, even while a list is open; Tab or an arrow key takes up the offer.
      selectOnOpen: false,
      override: [
        async (context) => {
          if (!context.explicit && !context.matchBefore(/[\w%@.$-]$/)) return null;
          const completions = await host.complete(context.pos);
          return completions ? { ...completions, validFor: /^[%@]?[\w.$-]*$/ } : null;
        },
      ],
    }),
    keymap.of([
      { key: "Tab", run: (view) => acceptCompletion(view) || (moveCompletionSelection(true)(view) && acceptCompletion(view)) },
      ...searchKeymap,
      ...defaultKeymap,
    ]),
  ];
}
