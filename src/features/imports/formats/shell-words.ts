import { invalidImport } from './import-text.ts';

/** A command's argument, and the line that it starts on. */
export interface Word {
  text: string;
  line: number;
}

/** One piece of a word: `$'…'`, `'…'`, `"…"`, an escaped character, or bare text. */
const BASH_PIECE = /\$'([^'\\]*(?:\\.[^'\\]*)*)'|'([^']*)'|"([^"\\]*(?:\\.[^"\\]*)*)"|\\(.)|([^\s'"\\$;&|]+|\$(?!'))/sy;
const BASH_GAP = /(?:\\[ \t]*\n|[\s;&|])+/y;
const C_ESCAPE = /(?:\\x[\da-fA-F]{2})+|\\u[\da-fA-F]{4}|\\[0-7]{1,3}|\\./gs;
const C_CONTROLS: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

function decodeCEscape(written: string): string {
  const rest = written.slice(1);
  if (/^x../.test(rest)) return Buffer.from(written.replaceAll('\\x', ''), 'hex').toString('latin1');
  if (/^u..../.test(rest)) return String.fromCharCode(Number.parseInt(rest.slice(1), 16));
  return /^[0-7]/.test(rest) ? String.fromCharCode(Number.parseInt(rest, 8)) : (C_CONTROLS[rest] ?? rest);
}

function bashPiece([, ansi, single, double, escaped, bare]: RegExpExecArray): string {
  const quoted = ansi?.replace(C_ESCAPE, decodeCEscape) ?? single ?? double?.replace(/\\(["\\$`])/g, '$1');
  return quoted ?? escaped ?? bare ?? '';
}

/** cmd has removed its carets by the time that curl splits the line at quotes. */
const CMD_PIECE = /"([^"\\]*(?:(?:\\.|"")[^"\\]*)*)"|([^\s"]+)/sy;
const CMD_GAP = /\s+/y;

function cmdPiece([, quoted, bare]: RegExpExecArray): string {
  return quoted?.replace(/\\(["\\])|"(")/g, '$1$2') ?? bare ?? '';
}

function split(text: string, gap: RegExp, piece: RegExp, decode: (match: RegExpExecArray) => string): Word[] {
  const words: Word[] = [];
  let isInWord = false;
  for (let position = 0, line = 1; position < text.length; ) {
    gap.lastIndex = piece.lastIndex = position;
    const spaces = gap.exec(text);
    const match = spaces ?? piece.exec(text);
    if (!match) throw invalidImport(`A quote on line ${line} is never closed. Copy the whole command again.`);
    if (!spaces && !isInWord) words.push({ text: '', line });
    if (!spaces) (words.at(-1) as Word).text += decode(match);
    isInWord = !spaces;
    position += match[0].length;
    line += match[0].split('\n').length - 1;
  }
  return words;
}

/** Splits a command written for bash or for Windows' cmd into words. Nothing is expanded, and nothing is run. */
export function shellWords(command: string): Word[] {
  const isCmd = /^\s*curl\S* +(?:-\S+ +)*\^"|\^[ \t]*\n/i.test(command);
  if (isCmd) return split(command.replace(/\^(.)/gs, '$1'), CMD_GAP, CMD_PIECE, cmdPiece);
  return split(command, BASH_GAP, BASH_PIECE, bashPiece);
}
