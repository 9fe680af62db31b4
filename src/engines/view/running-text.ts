import { emphasise } from '../meaning/emphasis.ts';
import { holdSpaces } from '../meaning/white-space.ts';
import { codeSpan } from '../readable/blocks.ts';
import { escapeInline } from '../readable/escape.ts';
import type { Manner } from './outline.ts';

/** Gathers masked text between two marks, both plain and as Markdown in the manners that are in force. */
export class RunningText {
  readonly #manners: NonNullable<Manner['manner']>[] = [];
  #plain = '';
  #markdown = '';
  /** The text since the manner last changed. */
  #stretch = '';

  add(text: string): void {
    this.#stretch += text;
  }

  change({ manner }: Manner, isPreformatted: boolean): void {
    this.#endStretch(isPreformatted);
    if (manner) this.#manners.push(manner);
    else this.#manners.pop();
  }

  take(isPreformatted: boolean): { plain: string; markdown: string } {
    this.#endStretch(isPreformatted);
    const taken = { plain: this.#plain, markdown: this.#markdown };
    this.#plain = this.#markdown = '';
    return taken;
  }

  #endStretch(isPreformatted: boolean): void {
    const text = this.#stretch;
    if (text === '') return;
    let markdown = text;
    if (this.#manners.includes('code') && text.trim() !== '') markdown = codeSpan(holdSpaces(text));
    else if (!isPreformatted) markdown = escapeInline(text.includes('  ') ? text.replace(/ +/g, ' ') : text);
    if (this.#manners.length > 0)
      for (const manner of new Set(this.#manners.toReversed()))
        if (manner !== 'code') markdown = emphasise(markdown, manner);
    const goesOn = this.#manners[0] === 'struck' && markdown.startsWith('~~') && this.#markdown.endsWith('~~');
    this.#markdown = goesOn ? this.#markdown.slice(0, -2) + markdown.slice(2) : this.#markdown + markdown;
    this.#plain += text;
    this.#stretch = '';
  }
}
