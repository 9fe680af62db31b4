/** A nested value of JSON or XML, with its text ready to show. A string is a value without parts. */
export type NestedValue = string | Branch;

export interface Branch {
  open: string;
  close: string;
  /** Goes between parts. */
  separator: string;
  parts: NestedValue[];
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

function oneLine(value: NestedValue): string {
  if (typeof value === 'string') return value;
  return value.open + value.parts.map(oneLine).join(value.separator) + value.close;
}

/** Lays a value out with each record on a line of its own, so that `find` and paging keep records whole. */
export function nestedLines(root: NestedValue): string[] {
  const lines: string[] = [];
  const write = (value: NestedValue, depth: number, end: string): void => {
    const indent = ' '.repeat(Math.min(depth, DEEPEST_INDENT));
    if (typeof value === 'string' || value.length <= (value.isRecord ? LONGEST_RECORD : LONGEST_LINE)) {
      lines.push(indent + oneLine(value) + end);
      return;
    }
    lines.push(indent + value.open);
    const last = value.parts.length - 1;
    for (const [index, part] of value.parts.entries()) write(part, depth + 1, index < last ? value.separator : '');
    lines.push(indent + value.close + end);
  };
  write(root, 0, '');
  return lines;
}
