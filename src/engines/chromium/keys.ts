import { KeyporterError } from '../../contract/errors.ts';

export interface KeyDefinition {
  key: string;
  code: string;
  windowsVirtualKeyCode: number;
  /** What the key types. */
  text?: string;
}

export const MODIFIER_BITS = { Alt: 1, Control: 2, Meta: 4, Shift: 8 } as const;
export type Modifier = keyof typeof MODIFIER_BITS;

// biome-ignore format: a table
const NAMED_KEYS: Record<string, number> = {
  Backspace: 8, Tab: 9, Enter: 13, Shift: 16, Control: 17, Alt: 18, Escape: 27, PageUp: 33, PageDown: 34, End: 35,
  Home: 36, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40, Insert: 45, Delete: 46, Meta: 91, ContextMenu: 93,
  ...Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`F${index + 1}`, 112 + index])),
};

// biome-ignore format: a table
const ALIASES = new Map(Object.entries({
  ctrl: 'Control', cmd: 'Meta', command: 'Meta', option: 'Alt', esc: 'Escape', return: 'Enter', del: 'Delete',
  space: ' ', up: 'ArrowUp', down: 'ArrowDown', left: 'ArrowLeft', right: 'ArrowRight', '\n': 'Enter',
  ...Object.fromEntries(Object.keys(NAMED_KEYS).map((name) => [name.toLowerCase(), name])),
}));

/** The other keys of a US keyboard: what each types, its code and its number. */
// biome-ignore format: a table
const SYMBOL_KEYS: [string, string, number][] = [
  [' ', 'Space', 32], [';:', 'Semicolon', 186], ['=+', 'Equal', 187], [',<', 'Comma', 188], ['-_', 'Minus', 189],
  ['.>', 'Period', 190], ['/?', 'Slash', 191], ['`~', 'Backquote', 192], ['[{', 'BracketLeft', 219],
  ['\\|', 'Backslash', 220], [']}', 'BracketRight', 221], ['\'"', 'Quote', 222],
  ...[...')!@#$%^&*('].map((shifted, digit): [string, string, number] => [digit + shifted, `Digit${digit}`, 48 + digit]),
];

/** Reads `Enter`, `a` or `Control+Shift+K`. Names are taken in any case, and with their usual short forms. */
export function parseChord(chord: string): { modifiers: Modifier[]; key: KeyDefinition } {
  const names = chord.split(/(?<=[^+])\+(?=.)/s).map((name) => ALIASES.get(name.toLowerCase()) ?? name);
  const last = names.pop() ?? '';
  const modifiers = names.filter((name): name is Modifier => Object.hasOwn(MODIFIER_BITS, name));
  if (modifiers.length < names.length) throw unknownKey();
  if (modifiers.length === 0 || !/^[a-z]$/i.test(last)) return { modifiers, key: keyNamed(last) };
  return { modifiers, key: keyNamed(modifiers.includes('Shift') ? last.toUpperCase() : last.toLowerCase()) };
}

export function keyNamed(key: string): KeyDefinition {
  if (Object.hasOwn(NAMED_KEYS, key)) {
    const code = key in MODIFIER_BITS ? `${key}Left` : key;
    return { key, code, windowsVirtualKeyCode: NAMED_KEYS[key] ?? 0, text: key === 'Enter' ? '\r' : undefined };
  }
  if ([...key].length !== 1) throw unknownKey();
  if (/[a-z]/i.test(key)) {
    const letter = key.toUpperCase();
    return { key, code: `Key${letter}`, windowsVirtualKeyCode: letter.charCodeAt(0), text: key };
  }
  const [, code = '', windowsVirtualKeyCode = 0] = SYMBOL_KEYS.find(([typed]) => typed.includes(key)) ?? [];
  return { key, code, windowsVirtualKeyCode, text: key };
}

function unknownKey(): KeyporterError {
  return new KeyporterError(
    'invalid_request',
    'That is not a key. Give one character or a name such as Enter, Tab, Escape or ArrowDown, as in Control+a.',
  );
}

export function bitsOf(modifiers: Modifier[]): number {
  return modifiers.reduce((bits, name) => bits | MODIFIER_BITS[name], 0);
}
