import type { Logger } from 'pino';
import { KeyporterError } from '../../contract/errors.ts';

/** A reader that stalls for this long is cut off, as it may be holding a snapshot of the store. */
const STALL_MS = 5 * 60_000;

/**
 * A file that is made as fast as the connection takes it. A failure before the first piece is an ordinary refusal; a
 * later one breaks the connection, so that half a file is never taken for the whole.
 */
export async function download(pieces: AsyncGenerator<string>, contentType: string, log: Logger): Promise<Response> {
  let first: IteratorResult<string> | undefined = await pieces.next();
  let wasCut = false;
  const end = async (): Promise<void> => {
    wasCut = true;
    clearTimeout(stalled);
    await pieces.return(undefined).catch((error: unknown) => log.error({ err: error }, 'ending a download failed'));
  };
  const stalled = setTimeout(end, STALL_MS).unref();
  const body = new ReadableStream<Uint8Array>(
    {
      async pull(stream) {
        stalled.refresh();
        try {
          if (wasCut) throw new Error('The reader of a download stalled.');
          const { done, value } = first ?? (await pieces.next());
          first = undefined;
          if (!done) return stream.enqueue(Buffer.from(value));
          stream.close();
        } catch (error) {
          log.error({ err: error }, 'a download failed');
          stream.error(new KeyporterError('internal', "The download was cut off. The gateway's log has the cause."));
        }
        clearTimeout(stalled);
      },
      cancel: end,
    },
    { highWaterMark: 0 },
  );
  const headers = {
    'content-type': contentType,
    'content-disposition': 'attachment',
    'cache-control': 'no-store',
    'transfer-encoding': 'chunked',
  };
  return new Response(body, { headers });
}
