import { SendHorizontal, Square } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { MessageKeys } from '../../../src/client/message-keys.ts';
import { ownTimeZone } from '../../../src/contract/time-zone.ts';
import { useTask } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/notice.tsx';

interface Props {
  send(message: { text: string; key: string; timeZone: string }): Promise<unknown>;
  /** Given while a turn is under way. */
  stop?: (() => Promise<unknown>) | undefined;
}

/** Enter sends, and Shift+Enter starts a line. A message that was refused comes back into the field. */
export function Composer({ send, stop }: Props): ReactNode {
  const [text, setText] = useState('');
  const [keys] = useState(() => new MessageKeys());
  const sending = useTask((typed: string) =>
    keys.send(typed, (key) => send({ text: typed, key, timeZone: ownTimeZone() })),
  );
  const stopping = useTask(async () => stop?.(), { toastError: true });
  const submit = (event: { preventDefault(): void }): void => {
    event.preventDefault();
    if (!text.trim() || sending.isPending) return;
    setText('');
    sending.mutate(text, { onError: () => setText((since) => text + since) });
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Enter' && !event.shiftKey && !event.nativeEvent.isComposing) submit(event);
  };
  return (
    <form className="chat-composer stack tight" onSubmit={submit}>
      <ErrorNote error={sending.error} />
      <div className="row">
        <textarea
          aria-label="Message"
          placeholder="Write a message"
          rows={2}
          dir="auto"
          spellCheck={false}
          // biome-ignore lint/a11y/noAutofocus: writing is what the page is for, and the field is new after the first message
          autoFocus
          value={text}
          onChange={({ target }) => setText(target.value)}
          onKeyDown={onKeyDown}
        />
        {stop && <Button icon={Square} aria-label="Stop" onClick={() => stopping.mutate()} />}
        <Button type="submit" variant="primary" icon={SendHorizontal} aria-label="Send" busy={sending.isPending} />
      </div>
    </form>
  );
}
