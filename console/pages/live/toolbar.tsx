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

/** The address shows the origin as the gateway knows it, which the page cannot draw over. */
export function Toolbar({ state: { origin, popup, loading }, send, keyboardButton, onKeyboard }: Props): ReactNode {
  const [typed, setTyped] = useState<string>();
  const Icon = origin?.startsWith('https:') ? Lock : LockOpen;
  return (
    <div className="live-toolbar">
      <Button variant="quiet" small icon={ArrowLeft} aria-label="Back" onClick={() => send({ type: 'back' })} />
      <Button
        variant="quiet"
        small
        icon={RotateCw}
        busy={loading}
        aria-label="Reload"
        onClick={() => send({ type: 'reload' })}
      />
      <Icon aria-hidden className="muted" />
      <input
        className="mono"
        aria-label="Address"
        inputMode="url"
        autoComplete="off"
        autoCapitalize="none"
        spellCheck={false}
        value={typed ?? origin ?? ''}
        onChange={({ target }) => setTyped(target.value)}
        onBlur={() => setTyped(undefined)}
        onKeyDown={({ key, currentTarget }) => {
          if (key !== 'Enter') return;
          send({ type: 'open', url: currentTarget.value });
          currentTarget.blur();
        }}
      />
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
