import { type ReactNode, useEffect, useState } from 'react';
import type { KeyporterError } from '../../src/client/client.ts';
import { adviceOn, troubleOf } from './advice.ts';
import type { Tone } from './badge.tsx';
import { faultInWords } from './faults.tsx';
import { TONE_ICONS, WithCode } from './notice.tsx';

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

/** A failure, for a control with no room for `ErrorNote`. */
export function toastFailure(error: Error): void {
  const faults = (error as Partial<KeyporterError>).faults?.map((fault) => faultInWords(fault));
  toast(faults?.join(' ') ?? adviceOn(troubleOf(error)).text, 'danger');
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
            <WithCode text={message.text} />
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
