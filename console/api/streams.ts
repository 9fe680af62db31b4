import { useEffect, useState } from 'react';
import type { RawReply } from '../../src/client/client.ts';

export async function readBlob({ body, contentType }: RawReply): Promise<Blob> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of body) chunks.push(chunk);
  return new Blob(chunks as BlobPart[], { type: contentType });
}

/** An address for `<img src>` or `<a download>`, released with the component. */
export function useBlobUrl(blob: Blob | undefined): string | undefined {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const made = blob && URL.createObjectURL(blob);
    setUrl(made);
    return () => void (made && URL.revokeObjectURL(made));
  }, [blob]);
  return url;
}
