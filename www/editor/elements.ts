/** Builds elements. Text is always appended as text. */

export function createElement<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** A paragraph in which what stands between backticks is code. */
export function createProse(text: string): HTMLElement {
  return createElement("p", "", ...text.split("`").map((part, index) => (index % 2 ? createElement("code", "", part) : part)));
}

export function createButton(className: string, label: string, handleClick: () => void): HTMLButtonElement {
  const button = createElement("button", className, label);
  button.addEventListener("click", handleClick);
  return button;
}
