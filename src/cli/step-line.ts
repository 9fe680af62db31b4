import type { TranscriptStep } from '../contract/api/transcripts.ts';
import { oneLine } from './output.ts';

const WIDTH = 200;

/** A step of a transcript on one line. */
export function stepLine(step: TranscriptStep): string {
  const line = oneLine(gistOf(step));
  return line.length > WIDTH ? `${line.slice(0, WIDTH - 1)}…` : line;
}

function gistOf(step: TranscriptStep): string {
  if (step.kind === 'tool') return `${step.tool} (${step.error ?? `${step.ms} ms`}) ${step.arguments}`;
  if (step.kind === 'begun') return `${step.tool} begins: ${step.text}`;
  if (step.kind === 'mail') return `mail from ${step.from}: ${step.subject}`;
  if (step.kind === 'outcome') return `${step.status}: ${step.problem?.detail ?? step.answer ?? ''}`;
  return `${step.kind}: ${step.text}`;
}
