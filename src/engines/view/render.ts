import type { Redactor } from '../../core/redact/redactor.ts';
import { withoutInvisible } from '../meaning/white-space.ts';
import type { Block } from '../readable/document.ts';
import { escapeInline, oneLine } from '../readable/escape.ts';
import { maskPieces, type Piece } from '../readable/pieces.ts';
import { credentialsOf, maskHref } from '../readable/run-redactor.ts';
import { BlockWriter } from './block-writer.ts';
import { controlText } from './control-text.ts';
import { type Aside, type Control, type Item, Mark } from './outline.ts';
import { layoutOf } from './outline-layout.ts';
import { RunningText } from './running-text.ts';

/** A control with its masked name. */
export interface NamedControl {
  ref: string;
  name: string;
  control: Control;
}

/** One document, masked. Whatever an agent can search or match is taken from here, never from the page. */
export interface Rendered {
  blocks: Block[];
  controls: NamedControl[];
  /** The masked text of each item. */
  pieces: string[];
}

export interface RenderOptions {
  redactor: Redactor;
  refOf(id: number): string;
  blocksOfFrame(ownerId: number): Block[];
}

/** Blocks and cells end a word. Inline tags, and boxes that stand side by side, may split one. */
function pieceOf(item: Item): Piece {
  if (typeof item === 'string') return item;
  return typeof item === 'number' && item !== Mark.gap && item !== Mark.nameEnd ? null : '';
}

function isAside(item: Item | undefined): item is Aside {
  return typeof item === 'object' && 'aside' in item;
}

/** An aside may stand in the middle of a secret, as a line number does, or be a part of one, or an address. */
function maskItems(items: Item[], redactor: Redactor): string[] {
  credentialsOf(redactor)?.learnPage(layoutOf(items));
  let pieces = maskPieces(items.map(pieceOf), redactor);
  if (items.some(isAside)) {
    const withAside = (piece: Piece, place: number): Piece => {
      const item = items[place];
      return isAside(item) ? maskHref(redactor, withoutInvisible(item.aside)) : piece;
    };
    pieces = maskPieces(pieces.map(withAside), redactor);
  }
  return pieces.map((piece) => piece ?? '');
}

function labelOf({ label = '', labelSource }: Control, redactor: Redactor): string {
  return labelSource && redactor.spans(labelSource).length > 0 ? 'icon' : oneLine(redactor.text(label));
}

/** Masks an outline, and only then escapes it and turns it into blocks. */
export function render(items: Item[], { redactor, refOf, blocksOfFrame }: RenderOptions): Rendered {
  const pieces = maskItems(items, redactor);
  const controls: NamedControl[] = [];
  const writer = new BlockWriter();
  const text = new RunningText();
  let open: Control | undefined;

  const endName = (control: Control): void => {
    const { plain, markdown } = text.take(false);
    const label = labelOf(control, redactor);
    const ref = refOf(control.id);
    controls.push({ ref, name: label || oneLine(plain), control });
    const name = escapeInline(label) || oneLine(markdown);
    writer.writeControl(controlText(control, name, ref, redactor) + (plain.endsWith(' ') ? ' ' : ''));
  };

  for (const [place, item] of items.entries()) {
    if (typeof item === 'string' || isAside(item)) text.add(pieces[place] ?? '');
    else if (typeof item === 'object' && 'manner' in item) text.change(item, writer.isPreformatted);
    else if (open && item === Mark.gap) text.add(' ');
    else if (open && item === Mark.nameEnd) {
      endName(open);
      open = undefined;
    } else {
      if (!open) writer.write(text.take(writer.isPreformatted).markdown);
      if (typeof item === 'number') writer.mark(item);
      else if ('frame' in item) writer.embed(blocksOfFrame(item.frame));
      else open = item;
    }
  }
  writer.write(text.take(false).markdown);
  return { blocks: writer.finish(), controls, pieces };
}
