import type { KeyboardEvent, ReactNode, RefObject } from 'react';
import type { LiveInput } from '../../../src/contract/api/requests.ts';

/** A phone's keyboard reports Backspace only where there is something to delete. */
const FILLER = ' ';
const NAMED_KEYS = /^(Enter|Tab|Backspace|Delete|Home|End|Page(Up|Down)|Arrow\w+)$/;

interface Props {
  ref: RefObject<HTMLTextAreaElement | null>;
  send(event: LiveInput): void;
  onLeave(): void;
}

/** An unseen field that takes keys, pasted text and a phone's keyboard, passes them on, and keeps nothing. */
export function Keyboard({ ref, send, onLeave }: Props): ReactNode {
  function reset(field: HTMLTextAreaElement): void {
    field.value = FILLER;
    field.setSelectionRange(1, 1);
  }
  function passOn(field: HTMLTextAreaElement): void {
    const text = field.value.slice(FILLER.length);
    // One character goes as a key, since boxes for a code move on at each key press.
    if (field.value === '' || [...text].length === 1) send({ type: 'key', key: text || 'Backspace' });
    else if (text) send({ type: 'text', text });
    reset(field);
  }
  return (
    <textarea
      ref={ref}
      className="live-keyboard"
      aria-label="Keyboard of the live view. Escape leaves it."
      defaultValue={FILLER}
      autoComplete="off"
      autoCapitalize="none"
      autoCorrect="off"
      spellCheck={false}
      onFocus={({ currentTarget }) => reset(currentTarget)}
      onKeyDown={(event) => {
        const key = chordOf(event);
        if (key) send({ type: 'key', key });
        else if (event.key === 'Escape' && !event.nativeEvent.isComposing) onLeave();
        else return;
        event.preventDefault();
      }}
      onPaste={(event) => {
        event.preventDefault();
        send({ type: 'text', text: event.clipboardData.getData('text/plain') });
      }}
      onInput={(event) => (event.nativeEvent as InputEvent).isComposing || passOn(event.currentTarget)}
      onCompositionEnd={({ currentTarget }) => passOn(currentTarget)}
    />
  );
}

/** Keys that type nothing. Characters come as input, which gets dead keys and AltGr right; other shortcuts stay here. */
function chordOf({ key, ctrlKey, metaKey, shiftKey, nativeEvent }: KeyboardEvent): string | undefined {
  const control = (ctrlKey || metaKey) && !nativeEvent.getModifierState('AltGraph');
  if (nativeEvent.isComposing || !(NAMED_KEYS.test(key) || (control && /^[azy]$/i.test(key)))) return undefined;
  return [...(control ? ['Control'] : []), ...(shiftKey ? ['Shift'] : []), key].join('+');
}
