import type { ReactNode } from 'react';
import type { Site } from '../../../src/contract/api/sites.ts';
import type { SiteSection } from '../../shell/slots.ts';
import { ButtonLink } from '../../ui/button.tsx';
import { Notice } from '../../ui/notice.tsx';

export default { order: 5, component: Origin } satisfies SiteSection;

function Origin({ site: { conversationId } }: { site: Site }): ReactNode {
  if (!conversationId) return null;
  const back = (
    <ButtonLink small href={`/chat/${conversationId}`}>
      Open the conversation
    </ButtonLink>
  );
  return (
    <Notice title="Added in a conversation" action={back}>
      It is private to you, and built-in agents open it only in your conversations. Editing it makes it a regular site,
      which can be shared.
    </Notice>
  );
}
