import { Check, Copy } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from './button.tsx';
import { toast } from './toast.tsx';

/** Text to take elsewhere, such as a token, a link or a command. */
export function CopyBlock({ label, text }: { label: string; text: string }): ReactNode {
  const [copied, setCopied] = useState<string>();
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(text);
    } catch {
      toast('This browser does not let the page copy. Select the text and copy it yourself.', 'warning');
    }
  }
  return (
    <figure className="copy-block" aria-label={label}>
      <figcaption>
        <span className="grow">{label}</span>
        <Button
          variant="quiet"
          small
          icon={copied === text ? Check : Copy}
          onClick={copy}
          onBlur={() => setCopied(undefined)}
        >
          {copied === text ? 'Copied' : 'Copy'}
        </Button>
      </figcaption>
      <pre>{text}</pre>
    </figure>
  );
}
