import { KeyporterError } from '../../contract/errors.ts';

/** Names are matched without regard to case. The two databases fold case differently, so it is done here. */
export function nameKey(name: string): string {
  return name.trim().normalize().toLowerCase();
}

export function nameTaken(kind: string, name: string): KeyporterError {
  return new KeyporterError('name_taken', `The ${kind} name "${name}" is taken. Choose another, or use that ${kind}.`);
}
