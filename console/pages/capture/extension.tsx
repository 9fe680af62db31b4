import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect } from 'react';
import type { Extension } from '../../../src/contract/api/imports.ts';
import { type Captured, whyNotSaved } from '../../../src/contract/capture.ts';
import { call } from '../../api/call.ts';
import { useRead, useTask } from '../../api/hooks.ts';
import type { ConnectProps } from '../../shell/slots.ts';
import { Button } from '../../ui/button.tsx';
import { Loading } from '../../ui/loaded.tsx';
import { ErrorNote, Notice } from '../../ui/notice.tsx';
import { SessionReport } from '../sites/session-report.tsx';
import { ask, openExtension, tell } from './extension-link.ts';
import { InstallSteps } from './install-steps.tsx';

/** The steps to load the extension until it is there, and then the capture. */
export default function CaptureByExtension(props: ConnectProps): ReactNode {
  const { data: extension, error } = useRead('GET /api/v1/extension');
  const { data: isLoaded } = useQuery({
    queryKey: ['extension', extension?.id],
    queryFn: () => ask(extension?.id ?? '', 'hello'),
    enabled: extension !== undefined,
    refetchInterval: ({ state }) => !state.data && 1000,
  });
  if (error) return <ErrorNote error={error} />;
  if (!extension || isLoaded === undefined) return <Loading />;
  if (extension.origin !== location.origin) {
    return (
      <Notice tone="warning" title="The extension works only at the gateway's own address">
        Open the console at <a href={extension.origin + location.pathname}>{extension.origin}</a>.
      </Notice>
    );
  }
  return isLoaded ? <Capture {...props} extension={extension} /> : <InstallSteps />;
}

function Capture({ site, onDone, extension }: ConnectProps & { extension: Extension }): ReactNode {
  const upload = useTask(({ state, url }: Captured) => {
    const body = new TextEncoder().encode(JSON.stringify(state));
    return call('PUT /api/v1/sites/{id}/session', { id: site.id, query: { url }, body });
  });
  const opening = useTask(() => openExtension(extension.id, site));
  const { data: port, reset: forgetPort } = opening;
  const { mutate: send } = upload;

  useEffect(() => {
    if (!port) return;
    port.onDisconnect.addListener(forgetPort);
    port.onMessage.addListener((captured) =>
      send(captured, {
        onSuccess: ({ verified }) => tell(port, { type: 'saved', verified }),
        onError: (error) => tell(port, { type: 'failed', detail: whyNotSaved(error) }),
      }),
    );
    return () => port.disconnect();
  }, [port, forgetPort, send]);

  if (upload.data) {
    return (
      <SessionReport report={upload.data} onDone={onDone}>
        <p className="muted">Do not sign out of the site in this browser: that would end the gateway's session too.</p>
      </SessionReport>
    );
  }
  return (
    <div className="stack">
      {port ? (
        <Notice title={upload.isPending ? 'Trying the session from the gateway' : "Continue in the extension's window"}>
          Keep this page open. Sign in to {site.name}, then press “Save signed-in session” there.
        </Notice>
      ) : (
        <Notice tone="success" title="The extension is ready">
          It will ask for access to {site.domains.join(', ')}, and give it back when the session is saved.
        </Notice>
      )}
      <ErrorNote error={opening.error ?? (upload.error && new Error(whyNotSaved(upload.error)))} />
      {!port && (
        <div className="form-actions">
          <Button variant="primary" busy={opening.isPending} onClick={() => opening.mutate()}>
            Open the extension
          </Button>
        </div>
      )}
    </div>
  );
}
