import { type ReactNode, useEffect, useState } from 'react';
import type { Tone } from './badge.tsx';
import { Sentence, TONE_ICONS } from './notice.tsx';

interface Message {
  text: string;
  tone: Tone;
}

const BASE_MS = 3000;
const MS_PER_CHARACTER = 60;

let show: (message: Message) => void;

/** Says in passing how something went. It stays long enough to be read. */
export function toast(text: string, tone: Tone = 'success'): void {
  show({ text, tone });
}

export function Toasts(): ReactNode {
  const [message, setMessage] = useState<Message>();
  useEffect(() => {
    show = setMessage;
    if (!message) return;
    const timer = setTimeout(() => setMessage(undefined), BASE_MS + message.text.length * MS_PER_CHARACTER);
    return () => clearTimeout(timer);
  }, [message]);
  const Icon = TONE_ICONS[message?.tone ?? 'info'];
  return (
    <div role="status">
      {message && (
        <p key={message.text} ref={raise} popover="manual" className="toast" data-tone={message.tone}>
          <Icon aria-hidden />
          <span>
            <Sentence text={message.text} />
          </span>
        </p>
      )}
    </div>
  );
}

/** Only a popover shows above a modal dialog. */
function raise(element: HTMLElement | null): void {
  element?.showPopover();
}
