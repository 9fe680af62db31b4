import type { Obstacle } from '../traits.ts';
import { addressed } from './addressed.ts';
import { isDisabled } from './controls.ts';
import { announce } from './editing.ts';

export interface SentFile {
  name: string;
  type: string;
  base64: string;
}

/** Puts files into a file input, or drops them on any other element. */
export function attachFiles(element: Element, files: SentFile[]): Obstacle | undefined {
  const dataTransfer = new DataTransfer();
  for (const { name, type, base64 } of files) {
    const binary = atob(base64);
    const bytes = new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
    dataTransfer.items.add(new File([bytes], name, { type }));
  }
  const input = element.matches('input[type=file]') ? (element as HTMLInputElement) : undefined;
  if (!input) {
    const send = (type: string): boolean =>
      element.dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true, composed: true }));
    const isIgnored = ['dragenter', 'dragover', 'drop'].map(send).every(Boolean);
    return isIgnored ? { problem: 'unsuitable' } : undefined;
  }
  if (isDisabled(input)) return { problem: 'disabled' };
  if (files.length > 1 && !input.multiple) return { problem: 'unsuitable' };
  input.files = dataTransfer.files;
  announce(input);
  return undefined;
}

export const attach = addressed(attachFiles);
