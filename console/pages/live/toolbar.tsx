import { ArrowLeft, Keyboard, Lock, LockOpen, RotateCw } from 'lucide-react';
import { type ReactNode, type RefObject, useState } from 'react';
import type { LiveInput, LiveState } from '../../../src/contract/api/requests.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';

interface Props {
  state: LiveState;
  send(event: LiveInput): void;
  keyboardButton: RefObject<HTMLButtonElement | null>;
  onKeyboard(): void;
}

export function Toolbar({ state: { origin, popup, loading }, send, keyboardButton, onKeyboard }: Props): ReactNode {
  return (
    <div className="live-toolbar" data-repeats>
      <Button variant="quiet" small icon={ArrowLeft} aria-label="Back" onClick={() => send({ type: 'back' })} />
      <Button
        variant="quiet"
        small
        icon={RotateCw}
        busy={loading}
        aria-label="Reload"
        onClick={() => send({ type: 'reload' })}
      />
      <Address origin={origin} onOpen={(url) => send({ type: 'open', url })} />
      {popup && <Badge tone="info">Popup</Badge>}
      <Button
        ref={keyboardButton}
        variant="quiet"
        small
        icon={Keyboard}
        aria-label="Type in the page"
        onClick={onKeyboard}
      />
    </div>
  );
}

/** The origin as the gateway knows it, always whole: a long name could hide its true end. A press edits it. */
function Address({ origin, onOpen }: { origin: string | null; onOpen(url: string): void }): ReactNode {
  const [editing, setEditing] = useState(false);
  const Icon = origin?.startsWith('https:') ? Lock : LockOpen;
  if (!editing) {
    return (
      <button type="button" className="live-address mono" title="Go to another page" onClick={() => setEditing(true)}>
        <Icon aria-hidden />
        {origin ?? 'No page'}
      </button>
    );
  }
  return (
    <input
      ref={(field) => field?.focus()}
      className="live-address mono"
      aria-label="Address"
      inputMode="url"
      autoComplete="off"
      autoCapitalize="none"
      spellCheck={false}
      defaultValue={origin ?? ''}
      onBlur={() => setEditing(false)}
      onKeyDown={({ key, currentTarget }) => {
        if (key !== 'Enter') return;
        onOpen(currentTarget.value);
        setEditing(false);
      }}
    />
  );
}
