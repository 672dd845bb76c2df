/**
 * Styles under a content security policy that allows none inline.
 *
 * The policy refuses `<style>` elements and `style` attributes, which injected markup could carry, and admits the CSS
 * object model, which only scripts reach. CodeMirror and Yew know only the former, so both are led to the latter.
 */
import { StyleModule } from "style-mod";

let mounted: string | undefined;

// CodeMirror passes all its modules each time. Their rules go first, so that the page's own win a tie.
StyleModule.mount = (_root, modules) => {
  const sheet = document.querySelector<HTMLLinkElement>("link[rel=stylesheet]")?.sheet;
  const rules = [modules].flat().map((module) => module.getRules());
  const all = `@media all {${rules.join("\n")}}`;
  if (!sheet || all === mounted) return;
  if (mounted) sheet.deleteRule(0);
  sheet.insertRule(all, 0);
  mounted = all;
};

HTMLElement.prototype.setAttribute = function (this: HTMLElement, name, value) {
  if (name === "style") this.style.cssText = value;
  else Element.prototype.setAttribute.call(this, name, value);
};
