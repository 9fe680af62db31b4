import './capture.css';
import { Download, LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';
import { CopyBlock } from '../../ui/copy-block.tsx';
import { Notice } from '../../ui/notice.tsx';
import { takesExtensions } from './extension-link.ts';

export function InstallSteps(): ReactNode {
  return (
    <div className="stack">
      {!takesExtensions() && (
        <Notice tone="warning">
          This needs Chrome or Edge on a computer. Open the console there, or choose another way to connect.
        </Notice>
      )}
      <ol className="install-steps stack">
        <li>
          <p>Download the extension and unzip it into a folder that you keep. It talks only to {location.host}.</p>
          <a className="button primary" href="/extension.zip" download="keyporter-extension.zip">
            <Download aria-hidden />
            Download the extension
          </a>
        </li>
        <li>
          <p>
            Open this address in a new tab, and switch on <strong>Developer mode</strong>.
          </p>
          <CopyBlock label="Address" text="chrome://extensions" />
        </li>
        <li>
          <p>
            Press <strong>Load unpacked</strong> and choose the folder.
          </p>
        </li>
      </ol>
      <p className="row muted" role="status">
        <LoaderCircle aria-hidden className="spin" />
        Waiting for the extension. You do this only once.
      </p>
    </div>
  );
}
