import { MASK, type Redactor, type Span } from '../../../core/redact/redactor.ts';
import type { Child, Element } from './element.ts';
import { BLOCK } from './tags.ts';

/** Takes one piece of text, which is `siblings[index]`, and whether a break comes before it. */
type TextVisitor = (text: string, afterBreak: boolean, siblings: Child[], index: number) => void;

/**
 * Masks the text of a whole page in place. It is searched twice, with a space at every break and with nothing there,
 * so that a secret is found however tags split it.
 */
export function maskText(root: Element, redactor: Redactor): void {
  let runs: string[] | undefined;
  for (const gap of [' ', '']) {
    runs ??= runsOf(root);
    const spans = redactor.spans(runs.join(gap));
    if (spans.length === 0) continue;
    visitText(root, false, eraser(spans, gap));
    runs = undefined;
  }
}

/** The text from each break to the next. */
function runsOf(root: Element): string[] {
  const runs = [''];
  visitText(root, false, (text, afterBreak) => {
    if (afterBreak) runs.push(text);
    else runs[runs.length - 1] += text;
  });
  return runs;
}

/** Returns whether a break follows the last piece. */
function visitText({ children }: Element, startsAfterBreak: boolean, visit: TextVisitor): boolean {
  let afterBreak = startsAfterBreak;
  for (let index = 0; index < children.length; index++) {
    const child = children[index] as Child;
    if (typeof child === 'string') {
      visit(child, afterBreak, children, index);
      afterBreak = false;
    } else {
      const isBlock = (child.traits & BLOCK) !== 0 || child.name === 'br' || child.name === 'option';
      afterBreak = visitText(child, afterBreak || isBlock || child.apart, visit) || isBlock;
    }
  }
  return afterBreak;
}

/** Puts the mask in the first piece that a span touches, and cuts the rest of the span from the following ones. */
function eraser(spans: Span[], gap: string): TextVisitor {
  let end = 0;
  let current = 0;
  let marked = -1;
  return (text, afterBreak, siblings, index) => {
    const start = end + (afterBreak ? gap.length : 0);
    end = start + text.length;
    let kept = '';
    let from = 0;
    for (let span = spans[current]; span && span.start < end; span = spans[++current]) {
      kept += text.slice(from, Math.max(0, span.start - start)) + (marked < current ? MASK : '');
      marked = current;
      from = Math.max(0, span.end - start);
      if (span.end > end) break;
    }
    siblings[index] = kept + text.slice(from);
  };
}
