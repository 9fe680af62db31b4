import { type ReactNode, useEffect, useState } from 'react';
import { useTask } from '../api/hooks.ts';
import { Button } from './button.tsx';
import { Dialog } from './dialog.tsx';
import { type Destroyer, ImpactList, useImpact } from './impact.tsx';
import { ErrorNote } from './notice.tsx';

interface Question {
  title: string;
  /** What will happen. */
  body: ReactNode;
  /** The text of the button that goes ahead. */
  action: string;
  danger?: boolean;
  /** The toast to show when it worked. */
  done?: string;
  /** What depends on it. Until that is shown, and unless it is allowed, there is no going ahead. */
  impact?: Destroyer['impact'];
  run(): Promise<unknown>;
}

let ask: (question: Question) => void;

/**
 * Asks before a change, runs it, shows its failure, and reloads what is on screen.
 *
 * @example confirm({ title: 'Delete Shop?', body: '…', action: 'Delete', danger: true, ...destroying(…) });
 */
export function confirm(question: Question): void {
  ask(question);
}

export function ConfirmHost(): ReactNode {
  const [question, setQuestion] = useState<Question>();
  useEffect(() => {
    ask = setQuestion;
  }, []);
  return question && <Confirm question={question} onClose={() => setQuestion(undefined)} />;
}

function Confirm({ question, onClose }: { question: Question; onClose(): void }): ReactNode {
  const task = useTask(question.run, { done: question.done, onSuccess: onClose });
  const impact = useImpact(question.impact);
  const mayGo = !question.impact || impact.data?.refusal === null;
  return (
    <Dialog title={question.title} size="small" onClose={onClose}>
      <div className="muted">{question.body}</div>
      {question.impact && <ImpactList query={impact} />}
      <ErrorNote error={task.error} />
      <div className="form-actions">
        <Button onClick={onClose}>Cancel</Button>
        <Button
          variant={question.danger ? 'danger' : 'primary'}
          disabled={!mayGo}
          busy={task.isPending}
          onClick={() => task.mutate()}
        >
          {question.action}
        </Button>
      </div>
    </Dialog>
  );
}
