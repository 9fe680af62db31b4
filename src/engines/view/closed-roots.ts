import type { Frame, PageScript } from '../chromium/frame.ts';

const DEEPEST_CLOSED_ROOT = 8;

/** What a pass over a document found, and whether it may have missed a closed shadow root. */
export type Pass<Found> = Found & { hasSuspects: boolean };

/** What a bundle passes on from `page/embedded.ts` and `page/deep.ts` in order to see closed shadow roots. */
interface RootFinder {
  takeSuspects(): Element[];
  adoptRoot(root: ShadowRoot): void;
}

interface SerialisedNode {
  value?: { shadowRoot?: { value?: { backendNodeId: number; mode: string } } | null };
}

/** No script can see a closed shadow root, but the protocol can, for any number of elements in one round trip. */
async function adoptClosedRoots(frame: Frame, script: PageScript<RootFinder>): Promise<boolean> {
  const { result } = await frame.session.send('Runtime.evaluate', {
    expression: `${script.key}.takeSuspects()`,
    uniqueContextId: frame.worlds.isolated?.uniqueId,
    serializationOptions: {
      serialization: 'deep',
      additionalParameters: { maxNodeDepth: 0, includeShadowTree: 'none' },
    },
  });
  const hosts: SerialisedNode[] = result.type === 'object' ? (result.deepSerializedValue?.value ?? []) : [];
  const roots = Array.from(hosts, (host) => host.value?.shadowRoot?.value).filter((root) => root !== undefined);
  await Promise.all(roots.map((root) => frame.callOnNode(root.backendNodeId, script, 'adoptRoot')));
  return roots.length > 0;
}

/** Runs a pass over a document, and again for as long as it turns up closed shadow roots. */
export async function withClosedRoots<Found>(
  frame: Frame,
  script: PageScript<RootFinder>,
  pass: () => Promise<Pass<Found>>,
): Promise<Found> {
  for (let depth = 0; ; depth++) {
    const found = await pass();
    if (!found.hasSuspects || depth === DEEPEST_CLOSED_ROOT) return found;
    // It fails when the document has just gone, and then the next pass says so.
    if (!(await adoptClosedRoots(frame, script).catch(() => true))) return found;
  }
}
