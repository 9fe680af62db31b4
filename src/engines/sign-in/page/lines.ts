import { eachChild } from '../../view/page/deep.ts';
import type { Line } from '../view.ts';

const MOST_LINES = 300;
const INLINE = /^(?:a|b|i|u|em|strong|span|code|small|font|mark|slot)$/;
const ERROR = /err(?:or)?\b|error|danger|invalid|fail|negative|warn/i;

/** The start of the visible text, a block to a line. */
export function readLines(): Line[] {
  const lines: Line[] = [];
  let open: Line | undefined;
  const visit = (node: Node, error: boolean): void => {
    if (node instanceof Text) {
      if (!open && node.data.trim()) {
        open = { text: '', error };
        lines.push(open);
      }
      if (open) Object.assign(open, { text: open.text + node.data, error: open.error || error });
    }
    if (!(node instanceof Element) || lines.length > MOST_LINES || !isDrawn(node)) return;
    const inline = INLINE.test(node.localName);
    if (!inline) open = undefined;
    // A form that has an error somewhere is not itself the message.
    const marked =
      ERROR.test(`${node.getAttribute('class')} ${node.getAttribute('id')}`) && !node.querySelector('input');
    eachChild(node, (child) => visit(child, error || marked));
    if (!inline) open = undefined;
  };
  if (document.body) visit(document.body, false);
  return lines.map(({ text, error }) => ({ text: text.replace(/\s+/g, ' ').trim(), error }));
}

function isDrawn(element: Element): boolean {
  return element.checkVisibility() || getComputedStyle(element).display === 'contents';
}
