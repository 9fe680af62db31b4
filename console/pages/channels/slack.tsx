import type { ReactNode } from 'react';
import { useRead } from '../../api/hooks.ts';
import { CopyBlock } from '../../ui/copy-block.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Notice } from '../../ui/notice.tsx';

/** Where the credentials of a new channel come from. */
export function NewSlackApp(): ReactNode {
  return (
    <Loaded query={useRead('GET /api/v1/slack-manifest')}>
      {({ manifest, createUrl }) => (
        <Notice title="First make the Slack app">
          <p>
            It needs the bot scopes {manifest.oauth_config.scopes.bot.join(', ')}, which the manifest sets. Install it,
            then copy the token from OAuth &amp; Permissions and the signing secret from Basic Information.
          </p>
          <p>
            <a className="button secondary small" href={createUrl ?? ''} target="_blank" rel="noopener noreferrer">
              Create it from a manifest
            </a>
          </p>
        </Notice>
      )}
    </Loaded>
  );
}

export function ChannelManifest({ id }: { id: string }): ReactNode {
  return (
    <Loaded query={useRead('GET /api/v1/slack-manifest', { query: { channel: id } })}>
      {({ manifest }) => (
        <>
          <p>
            Or paste this under App Manifest, in place of what is there, then save and verify the URL. It also sets the
            app's name and its bot scopes: {manifest.oauth_config.scopes.bot.join(', ')}.
          </p>
          <CopyBlock label="App manifest" text={JSON.stringify(manifest, null, 2)} />
        </>
      )}
    </Loaded>
  );
}
