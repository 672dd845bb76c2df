/** Notes as HTML. They may come from a stranger's link. This module is bundled apart, and loaded with a lesson. */
import { micromark } from "micromark";

/** Some Markdown takes quadratic time, and this runs on the page's own thread. */
const MAX_LENGTH = 10_000;

/**
 * Raw HTML stays text, and an image becomes a link to it, so nothing is fetched unasked. micromark escapes all text, so
 * each `<a` in its output is a link of its own making. Only those to the web or to mail keep their target.
 */
export function render(markdown: string): string {
  if (markdown.length > MAX_LENGTH) throw new Error("the notes are too long to format");
  const disabled = ["htmlFlow", "htmlText", "labelStartImage"];
  return micromark(markdown, { extensions: [{ disable: { null: disabled } }] }).replace(/<a href="([^"]*)"/g, (link, url: string) =>
    /^(https?:\/\/|mailto:)/i.test(url) ? `${link} target="_blank" rel="noopener noreferrer"` : "<a",
  );
}
