import { createHash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import type { Extension } from '../../contract/api/imports.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { VERSION } from '../../contract/version.ts';
import { targetOf } from '../../core/policy/url.ts';
import { isLoopbackUri } from '../oauth/redirect-uri.ts';

/** The built extension lies beside the bundled gateway. */
const FOLDER = new URL(import.meta.url.endsWith('.ts') ? '../../../dist/extension/' : 'extension/', import.meta.url);

/**
 * The extension for whoever sent this request. A gateway on loopback has several names, and the person's own is used.
 * With a public URL the Host header says nothing, as a proxy may have written it.
 */
export function extensionFor(request: Request, publicUrl: URL): Extension {
  const isLocal = publicUrl.protocol === 'http:' && isLoopbackUri(publicUrl.href) && isLoopbackUri(request.url);
  const { origin } = isLocal ? new URL(request.url) : publicUrl;
  const digits = createHash('sha256').update(keyOf(origin)).digest('hex').slice(0, 32);
  return { origin, id: digits.replace(/./g, (digit) => 'abcdefghijklmnop'.charAt(Number.parseInt(digit, 16))) };
}

/** The built files, with a manifest that names the origin. */
export async function zipExtension({ origin }: Extension): Promise<Uint8Array> {
  const names = await readdir(FOLDER).catch(() => {
    throw new KeyporterError('not_found', 'The extension is not built. Run `npm run build`.');
  });
  const files = Object.fromEntries(
    await Promise.all(names.map(async (name) => [name, await readFile(new URL(name, FOLDER))] as const)),
  );
  const manifest = { ...JSON.parse(String(files['manifest.json'])), ...manifestFor(new URL(origin)) };
  const { zipSync } = await import('fflate');
  return zipSync({ ...files, 'manifest.json': Buffer.from(JSON.stringify(manifest, null, 2)) });
}

function manifestFor(gateway: URL): object {
  return {
    name: `Keyporter (${gateway.host})`,
    version: VERSION.replace(/[-+].*/, ''),
    key: keyOf(gateway.origin).toString('base64'),
    homepage_url: gateway.origin,
    // A pattern without a port would match every port.
    externally_connectable: { matches: [`${gateway.protocol}//${gateway.hostname}:${targetOf(gateway).port}/*`] },
  };
}

/**
 * Chrome takes an unpacked extension's id from the hash of its `key`, which signs nothing. So the console knows the
 * id wherever the folder lies, and the extensions of several gateways can be loaded side by side.
 */
function keyOf(origin: string): Buffer {
  return Buffer.from(`Keyporter for ${origin}`);
}
