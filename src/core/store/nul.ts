/**
 * PostgreSQL refuses text that holds U+0000, and libsql cuts it short there. So that character is stored behind the
 * noncharacter U+FFFF, and `restoreNuls` gives the text back as it was.
 */
export function escapeNuls(value: unknown): unknown {
  return typeof value === 'string' ? value.replaceAll('\uffff', '\uffff1').replaceAll('\0', '\uffff0') : value;
}

export function restoreNuls(text: string): string {
  return text.includes('\uffff') ? text.replaceAll('\uffff0', '\0').replaceAll('\uffff1', '\uffff') : text;
}
