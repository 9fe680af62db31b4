import pLimit from 'p-limit';
import type { Core } from '../../core/core.ts';
import { updateRows } from '../../core/store/database.ts';
import { runSignal } from '../../tools/runs/records.ts';
import type { Run } from '../../tools/runs/run.ts';
import type { callAndWait } from '../requests/call-and-wait.ts';
import type { CallTool } from './effects.ts';

type Listener = (text: string | null) => void;

const listeners = new WeakMap<Run, Listener>();

/** Tells `listener`, in place of any earlier one, what a run on this node waits for from its model. */
export function followWaits(run: Run, listener: Listener): void {
  listeners.set(run, listener);
}

/** Shows a run's waits to whoever looks at it, on any node. The texts hold nothing that a provider or a page wrote. */
export function showWaits({ db, signals, log }: Core, run: Run): Listener {
  const inOrder = pLimit(1);
  let shown: string | null = null;
  return (waiting) => {
    if (waiting === shown) return;
    shown = waiting;
    listeners.get(run)?.(waiting);
    inOrder(() => updateRows(db, 'runs', { id: run.id }, { waiting })).then(
      () => signals.notify(runSignal(run.id)),
      (err: unknown) => log.error({ err }, 'showing a wait failed'),
    );
  };
}

/** Calls tools so that whoever looks at the run sees which request it waits for. */
export function showingRequests({ db, signals }: Core, callTool: typeof callAndWait): CallTool {
  return async (toolbox, run, call) => {
    let shown: string | null = null;
    const show = async (waitsFor: string | null): Promise<void> => {
      shown = waitsFor;
      await updateRows(db, 'runs', { id: run.id }, { waitsFor });
      signals.notify(runSignal(run.id));
    };
    return callTool(toolbox, run, call, show).finally(() => shown && !call.signal.aborted && show(null));
  };
}
