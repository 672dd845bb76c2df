/** Colours C and C++. This module is bundled apart, and loaded with the source column. */
import { type ChangedRange, TreeFragment } from "@lezer/common";
import { parser } from "@lezer/cpp";
import { highlightTree, tagHighlighter, tags } from "@lezer/highlight";

const highlighter = tagHighlighter([
  { tag: [tags.keyword, tags.processingInstruction], class: "t-keyword" },
  { tag: tags.typeName, class: "t-type" },
  { tag: [tags.function(tags.variableName), tags.function(tags.definition(tags.variableName))], class: "t-global" },
  { tag: [tags.number, tags.bool, tags.null], class: "t-number" },
  { tag: [tags.string, tags.character], class: "t-string" },
  { tag: tags.comment, class: "t-comment" },
]);

/** The syntax tree of one text. */
export class CppHighlighter {
  private tree = parser.parse("");

  /** Parses `text`, reusing what `changes` have left of the last one. Without them it is another text. */
  parse(text: string, changes?: ChangedRange[]): void {
    this.tree = parser.parse(text, changes && TreeFragment.applyChanges(TreeFragment.addTree(this.tree), changes));
  }

  /** Calls `visit` on each coloured range between `from` and `to`, in order. */
  visitTokens(from: number, to: number, visit: (from: number, to: number, className: string) => void): void {
    highlightTree(this.tree, highlighter, visit, from, to);
  }
}
