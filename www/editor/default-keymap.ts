/**
 * CodeMirror's editing keys, which need its language support and so are no part of the first view. `tools/bundle.ts` gives
 * this module a copy of the package of its own.
 */
export { defaultKeymap } from "@codemirror/commands";
