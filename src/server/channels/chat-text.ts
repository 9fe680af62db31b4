import { type Content, parseMarkdown, tableToAscii } from 'chat';

/** Under both services' limits, also once Slack's escapes have been added. */
export const PART_LENGTH = 3800;
const FENCE = '```';
const MARKS: Partial<Record<Content['type'], string>> = { strong: '*', heading: '*', emphasis: '_', delete: '~' };

/** A model's Markdown in the light markup that Slack and WhatsApp share, in parts that each fit in one message. */
export function chatText(markdown: string): string[] {
  return split(parseMarkdown(markdown).children.map(write).join('\n\n'));
}

/** A link shows its address, so that its words cannot hide where it leads. A picture is only its description. */
function write(node: Content): string {
  const inner = (separator: string): string => ('children' in node ? node.children.map(write).join(separator) : '');
  switch (node.type) {
    case 'link':
      return node.url.endsWith(inner('')) ? inner('') : `${inner('')} (${node.url})`;
    case 'definition':
      return `${node.label}: ${node.url}`;
    case 'image':
    case 'imageReference':
      return node.alt ?? '';
    case 'inlineCode':
      return `\`${node.value}\``;
    case 'code':
    case 'table':
      return [FENCE, node.type === 'code' ? node.value : tableToAscii(node), FENCE].join('\n');
    case 'list':
      return node.children
        .map((item, index) => `${node.ordered ? `${(node.start ?? 1) + index}.` : '•'} ${write(item)}`)
        .join('\n');
    case 'listItem':
      return inner('\n').replaceAll('\n', '\n   ');
    case 'blockquote':
      return inner('\n').replace(/^/gm, '> ');
    case 'break':
      return '\n';
    default: {
      const mark = MARKS[node.type] ?? '';
      return 'value' in node ? node.value : mark + inner('') + mark;
    }
  }
}

/** A block of code that is cut is closed, and opened again in the next part. */
export function split(text: string): string[] {
  const parts: string[] = [];
  let inCode = false;
  for (let rest = text; rest; ) {
    const piece = rest.slice(0, cutOf(rest));
    rest = rest.slice(piece.length);
    const opening: string = inCode ? `${FENCE}\n` : '';
    inCode = (opening + piece).split(FENCE).length % 2 === 0 && rest !== '';
    if (piece.trim()) parts.push(opening + piece.trimEnd() + (inCode ? `\n${FENCE}` : ''));
  }
  return parts;
}

/** After a paragraph, line or word if one ends late enough, and never inside a character. */
function cutOf(text: string): number {
  if (text.length <= PART_LENGTH) return text.length;
  const room = text.slice(0, PART_LENGTH).replace(/[\uD800-\uDBFF]$/, '');
  const cuts = ['\n\n', '\n', ' '].map((gap) => room.lastIndexOf(gap) + gap.length);
  return cuts.find((cut) => cut > PART_LENGTH / 2) ?? room.length;
}
