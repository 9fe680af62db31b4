import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import type { Fault } from '../../src/contract/errors.ts';
import { Button } from './button.tsx';
import { spelledOut } from './words.ts';

type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

/** What is wrong with a form, by the labels of its fields. A control is found by its `name`, a key of the fault's path. */
export function Faults({ faults }: { faults: Fault[] }): ReactNode {
  const ref = useRef<HTMLDivElement>(null);
  const [controls, setControls] = useState<(Control | undefined)[]>([]);
  useLayoutEffect(() => {
    const form = ref.current?.closest('form');
    const found = faults.map(({ path }) => controlAt(form, path));
    setControls(found);
    for (const control of found) control?.setAttribute('aria-invalid', 'true');
    return () => {
      for (const control of found) control?.removeAttribute('aria-invalid');
    };
  }, [faults]);
  const first = controls.find(Boolean);
  return (
    <div ref={ref}>
      {faults.map((fault, index) => (
        <p key={index}>{faultInWords(fault, controls[index])}</p>
      ))}
      {first && (
        <div className="next-step">
          <Button small onClick={() => goTo(first)}>
            Go to the field
          </Button>
        </div>
      )}
    </div>
  );
}

function controlAt(form: HTMLFormElement | null | undefined, path: Fault['path']): Control | undefined {
  const labelled = ([...(form?.elements ?? [])] as Control[]).filter(({ labels }) => labels?.length);
  return path.map((key) => labelled.find(({ name }) => name === key)).findLast(Boolean);
}

export function faultInWords({ path, says }: Fault, control?: Control): string {
  const key = path.findLast((each) => typeof each === 'string') ?? 'form';
  const entry = path.findLast((each) => typeof each === 'number');
  const label = control?.labels?.[0]?.textContent ?? spelledOut(key.replace(/(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase());
  return `${label}${entry === undefined ? '' : `, entry ${entry + 1}`}: ${says.replace(/\.$/, '')}.`;
}

function goTo(control: Control): void {
  const fold = control.closest('details');
  if (fold) fold.open = true;
  control.focus();
}
