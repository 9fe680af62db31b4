import { KeyporterError } from '../contract/errors.ts';

/** Headers that a person wrote as `Name: value`, one to a line. An error quotes nothing, as the values are secret. */
export function parseHeaderLines(text: string): Record<string, string> {
  const headers = text.split(/\r?\n/).flatMap((line, index) => {
    if (line.trim() === '') return [];
    const [, name, value = ''] = /^([\w-]+):(.+)$/.exec(line.trim()) ?? [];
    if (name) return [[name, value.trim()]];
    throw new KeyporterError('invalid_request', `Line ${index + 1} is not a header. Write it as \`Name: value\`.`);
  });
  return Object.fromEntries(headers);
}
