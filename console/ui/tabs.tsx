import { type KeyboardEvent, type ReactNode, useId, useState } from 'react';

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

/** `tabs` maps each tab's name to its content. The arrow keys move between them. A tab that is left keeps what was entered, and its form does not send that. */
export function Tabs({ label, tabs }: { label: string; tabs: Record<string, ReactNode> }): ReactNode {
  const id = useId();
  const names = Object.keys(tabs);
  const [visited, setVisited] = useState(names.slice(0, 1));
  const current = Math.max(0, names.indexOf(visited.at(-1) ?? ''));
  function move({ key, currentTarget }: KeyboardEvent): void {
    const step = STEPS[key];
    if (!step) return;
    const next = currentTarget.children[(current + step + names.length) % names.length] as HTMLElement;
    next.focus();
    next.click();
  }
  return (
    <div className="stack">
      <div className="tabs" role="tablist" aria-label={label} onKeyDown={move}>
        {names.map((name, index) => (
          <button
            key={name}
            type="button"
            role="tab"
            id={`${id}-${index}`}
            aria-controls={id}
            aria-selected={index === current}
            tabIndex={index === current ? 0 : -1}
            onClick={() => setVisited([...visited.filter((other) => other !== name), name])}
          >
            {name}
          </button>
        ))}
      </div>
      <div role="tabpanel" id={id} aria-labelledby={`${id}-${current}`}>
        {names.map(
          (name, index) =>
            (index === current || visited.includes(name)) && (
              <fieldset key={name} role="presentation" disabled={index !== current} hidden={index !== current}>
                <div className="stack">{tabs[name]}</div>
              </fieldset>
            ),
        )}
      </div>
    </div>
  );
}
