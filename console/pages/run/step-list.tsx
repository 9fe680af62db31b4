import {
  CircleAlert,
  ClipboardList,
  Flag,
  Hourglass,
  Image,
  Info,
  type LucideIcon,
  Mail,
  MessageSquare,
  Wrench,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { TranscriptStep } from '../../../src/contract/api/transcripts.ts';
import { titleOf } from './step.tsx';

/** How many steps are drawn on each side of the current one. The slider reaches the rest. */
const AROUND = 100;
const GIST_LENGTH = 120;

const ICONS: Record<TranscriptStep['kind'], LucideIcon> = {
  task: ClipboardList,
  model: MessageSquare,
  begun: Hourglass,
  tool: Wrench,
  mail: Mail,
  note: Info,
  outcome: Flag,
};

interface Props {
  steps: TranscriptStep[];
  index: number;
  onChoose(index: number): void;
}

export function StepList({ steps, index, onChoose }: Props): ReactNode {
  const from = Math.max(0, index - AROUND);
  return (
    <ol className="steps" aria-label="Steps">
      {steps.slice(from, index + AROUND).map((step, place) => {
        const isCurrent = from + place === index;
        const failed = step.kind === 'tool' && step.error !== null;
        const Icon = failed ? CircleAlert : step.hasPicture ? Image : ICONS[step.kind];
        return (
          <li key={step.position} ref={isCurrent ? keepInSight : undefined}>
            <button
              type="button"
              aria-current={isCurrent && 'step'}
              data-failed={failed}
              onClick={() => onChoose(from + place)}
            >
              <Icon aria-hidden />
              <span className="grow">
                <strong>{titleOf(step)}</strong>
                <span className="hint">{gistOf(step).slice(0, GIST_LENGTH)}</span>
              </span>
            </button>
          </li>
        );
      })}
    </ol>
  );
}

/** Scrolls the list alone: `scrollIntoView` would pull the page along at each live step. */
function keepInSight(item: HTMLLIElement | null): void {
  const list = item?.parentElement;
  if (!item || !list) return;
  const lowest = item.offsetTop + item.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(item.offsetTop, Math.max(lowest, list.scrollTop));
}

function gistOf(step: TranscriptStep): string {
  if (step.kind === 'tool') return step.error ?? step.arguments.slice(0, 2 * GIST_LENGTH).replace(/"\w+":|["{}]/g, ' ');
  if (step.kind === 'mail') return step.subject;
  return step.kind === 'outcome' ? step.status : step.text;
}
