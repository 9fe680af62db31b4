import type { Redactor } from '../../../core/redact/redactor.ts';
import { maskPieces, type Piece } from '../pieces.ts';
import { credentialsOf } from '../run-redactor.ts';
import type { Element } from './element.ts';
import { layoutOf } from './page-layout.ts';
import { ASIDE, BLOCK } from './tags.ts';

/** The texts inside an element in order, with a break wherever a reader sees a gap. */
function piecesOf({ children }: Element, withAsides: boolean, pieces: Piece[]): Piece[] {
  for (const child of children) {
    if (typeof child === 'string') pieces.push(child);
    else {
      const isBlock = (child.traits & (BLOCK | ASIDE)) !== 0 || child.name === 'br' || child.name === 'option';
      if ((isBlock || child.apart) && pieces.at(-1) !== null) pieces.push(null);
      if (withAsides && child.traits & ASIDE) pieces.push(child.spoken);
      piecesOf(child, withAsides, pieces);
      if (isBlock && pieces.at(-1) !== null) pieces.push(null);
    }
  }
  return pieces;
}

function replaceTexts({ children }: Element, withAsides: boolean, texts: Iterator<string>): void {
  for (const [at, child] of children.entries()) {
    if (typeof child === 'string') children[at] = texts.next().value;
    else if (withAsides && child.traits & ASIDE) child.spoken = texts.next().value;
    else replaceTexts(child, withAsides, texts);
  }
}

/** Masks a shown page. An aside may stand in the middle of a secret, as a line number does, or be a part of one. */
export function maskTree(root: Element, redactor: Redactor): void {
  credentialsOf(redactor)?.learnPage(layoutOf(root));
  for (const withAsides of root.holds & ASIDE ? [false, true] : [false]) {
    const pieces = piecesOf(root, withAsides, []);
    const masked = maskPieces(pieces, redactor, 'at breaks');
    if (masked !== pieces) replaceTexts(root, withAsides, masked.filter((piece) => piece !== null).values());
  }
}
