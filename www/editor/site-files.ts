/** Fetches what the first view does not need, from the site's own directories. */

const resolveUrl = (directory: string, name: string): string =>
  new URL(`${directory}/${encodeURIComponent(name)}`, document.baseURI).href;

export async function fetchText(directory: string, name: string): Promise<string> {
  const response = await fetch(resolveUrl(directory, name));
  if (!response.ok) throw new Error(`${name}: ${response.statusText}`);
  return response.text();
}

export async function renderNotes(markdown: string): Promise<string> {
  const { render } = (await import(resolveUrl("lessons", "markdown.js"))) as typeof import("./markdown");
  return render(markdown);
}
