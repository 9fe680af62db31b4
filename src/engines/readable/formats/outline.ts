/** A nested value of JSON or XML, with its text ready to show. A string is a value without parts. */
export type Outline = string | Branch;

export interface Branch {
  open: string;
  close: string;
  /** Goes between parts. */
  separator: string;
  parts: Outline[];
  /** Characters, when written on one line. */
  length: number;
  /** One of a series, such as an element of an array. */
  isRecord: boolean;
}

const LONGEST_LINE = 120;
/** About half of a default page. */
const LONGEST_RECORD = 8000;
const DEEPEST_INDENT = 16;

/** Puts a branch together from its parts. */
export function branch(shape: Omit<Branch, 'length'>): Branch {
  const { open, close, separator, parts, isRecord } = shape;
  const length = parts.reduce((sum, part) => sum + part.length + separator.length, open.length + close.length);
  return { open, close, separator, parts, isRecord, length };
}

function oneLine(outline: Outline): string {
  if (typeof outline === 'string') return outline;
  return outline.open + outline.parts.map(oneLine).join(outline.separator) + outline.close;
}

/** Lays a value out with each record on a line of its own, so that `find` and paging keep records whole. */
export function outlineLines(root: Outline): string[] {
  const lines: string[] = [];
  const write = (outline: Outline, depth: number, end: string): void => {
    const indent = ' '.repeat(Math.min(depth, DEEPEST_INDENT));
    if (typeof outline === 'string' || outline.length <= (outline.isRecord ? LONGEST_RECORD : LONGEST_LINE)) {
      lines.push(indent + oneLine(outline) + end);
      return;
    }
    lines.push(indent + outline.open);
    const last = outline.parts.length - 1;
    for (const [index, part] of outline.parts.entries()) write(part, depth + 1, index < last ? outline.separator : '');
    lines.push(indent + outline.close + end);
  };
  write(root, 0, '');
  return lines;
}
