import type { Protocol } from 'devtools-protocol';
import type { CdpSession } from './cdp.ts';
import { Frame, type FrameHost, WORLD_NAME } from './frame.ts';

/** The frames of one tab, kept up to date from the events of every process that draws one. */
export class FrameTree {
  readonly main: Frame;
  readonly #frames = new Map<string, Frame>();
  readonly #host: FrameHost;

  constructor(id: string, session: CdpSession, host: FrameHost) {
    this.#host = host;
    this.main = new Frame(id, undefined, session, host);
    this.#frames.set(id, this.main);
  }

  /** Parents come before their children. */
  all(): Frame[] {
    return [...this.#frames.values()];
  }

  get(id: string): Frame | undefined {
    return this.#frames.get(id);
  }

  /** Follows the frames of a page's session, or of a frame that runs in a process of its own. */
  watch(session: CdpSession, target: Protocol.Target.TargetInfo): void {
    this.#place(target.targetId, target.parentFrameId, session);
    session.on('Page.frameAttached', ({ frameId, parentFrameId }) => this.#place(frameId, parentFrameId, session));
    session.on('Page.frameNavigated', ({ frame }) => this.#navigated(frame, session));
    session.on('Page.navigatedWithinDocument', ({ frameId, url }) => {
      const frame = this.#frames.get(frameId);
      if (frame) frame.url = url;
    });
    session.on('Page.frameDetached', ({ frameId, reason }) => {
      if (reason === 'remove') this.#remove(this.#frames.get(frameId));
    });
    session.on('Runtime.executionContextCreated', ({ context }) => this.#addWorld(context, session));
    session.on('Runtime.executionContextDestroyed', ({ executionContextUniqueId: id }) => {
      for (const frame of this.#frames.values()) if (frame.worlds.isolated?.uniqueId === id) frame.worlds = {};
    });
    session.on('Runtime.executionContextsCleared', () => {
      for (const frame of this.#frames.values()) if (frame.session === session) frame.worlds = {};
    });
  }

  #place(id: string, parentId: string | undefined, session: CdpSession): Frame {
    const frame = this.#frames.get(id) ?? new Frame(id, this.get(parentId ?? '') ?? this.main, session, this.#host);
    if (frame.session !== session) frame.worlds = {};
    frame.session = session;
    this.#frames.set(id, frame);
    return frame;
  }

  #navigated(event: Protocol.Page.Frame, session: CdpSession): void {
    const frame = this.#place(event.id, event.parentId, session);
    this.#removeChildren(frame);
    frame.url = event.unreachableUrl ?? event.url + (event.urlFragment ?? '');
    frame.origin = originOf(event.securityOrigin);
    frame.site = event.domainAndRegistry || (URL.parse(event.url)?.hostname ?? '');
    frame.documentId = event.loaderId;
  }

  #addWorld(context: Protocol.Runtime.ExecutionContextDescription, session: CdpSession): void {
    const frame = this.#frames.get(context.auxData?.frameId);
    if (frame?.session !== session) return;
    const world = { id: context.id, uniqueId: context.uniqueId, installed: new Set<string>() };
    if (context.name === WORLD_NAME) frame.enter(world);
    if (!context.auxData.isDefault) return;
    frame.worlds.page = world;
    frame.origin = originOf(context.origin);
  }

  #remove(frame: Frame | undefined): void {
    if (!frame) return;
    this.#removeChildren(frame);
    frame.detached = true;
    this.#frames.delete(frame.id);
  }

  #removeChildren(parent: Frame): void {
    for (const frame of this.#frames.values()) if (frame.parent === parent) this.#remove(frame);
  }
}

function originOf(reported: string): string {
  return URL.parse(reported)?.origin ?? 'null';
}
