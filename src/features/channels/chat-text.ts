/** Under WhatsApp's 4,096 characters, and under Slack's 40,000 even if all of them need escaping. */
const PART_LENGTH = 3800;
const FENCE = '```';

/** Code and addresses come first, and stay as they are. No span may hold its own opening mark, so the time is linear. */
const SPAN =
  /`[^`]+`|https?:\/\/[^\s*]+|(!?)\[([^[\]]*)\]\(((?:[^\s()]|\([^\s()]*\))+)\)|\*\*([^*]+)\*\*|~~([^~]+)~~|(?<!\w)\*(?!\s)([^*]+)(?<!\s)\*/g;

/**
 * A model's Markdown in the light markup that Slack and WhatsApp share, in parts that each fit in one message.
 *
 * It goes line by line, because a visitor can steer the model, and a full parser takes minutes over some texts.
 */
export function chatText(markdown: string): string[] {
  const lines = markdown.trim().split('\n');
  let inCode = false;
  const written = lines.map((line, index) => {
    if (/^\s*```[^`]*$/.test(line)) {
      inCode = !inCode;
      return FENCE;
    }
    if (inCode) return line;
    if (!isRow(line)) return writeLine(line);
    // Neither service has tables, so one is set as code.
    return [!isRow(lines[index - 1]) && FENCE, line, !isRow(lines[index + 1]) && FENCE].filter(Boolean).join('\n');
  });
  return split(written.join('\n'));
}

function isRow(line = ''): boolean {
  return line.startsWith('|');
}

function writeLine(line: string): string {
  const heading = /^#{1,6} (.+)/.exec(line)?.[1];
  return heading ? `*${writeSpans(heading.replaceAll('**', ''))}*` : writeSpans(line.replace(/^(\s*)[-*+] /, '$1• '));
}

/** A link shows its address, so that its words cannot hide where it leads. A picture is only its description. */
function writeSpans(text: string): string {
  return text.replace(SPAN, (whole, picture, words, address, bold, struck, slanted) => {
    if (address) return picture || words === address ? words : `${writeSpans(words)} (${address})`;
    if (bold) return `*${writeSpans(bold)}*`;
    if (struck) return `~${writeSpans(struck)}~`;
    return slanted ? `_${writeSpans(slanted)}_` : whole;
  });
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
