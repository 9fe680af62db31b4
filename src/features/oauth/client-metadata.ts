import { z } from 'zod';
import { Name } from '../../contract/api/route.ts';
import { isSafeRedirectUri } from './redirect-uri.ts';

/** Anyone can choose a name, so it must not hide or reorder what the consent page shows around it. */
const ClientName = z
  .string()
  .transform((name) => name.replace(/\p{Cf}/gu, '').slice(0, 100))
  .pipe(Name);

/** What is read of a registration or a metadata document. Redirect URIs that are not safe are left out. */
const ClientMetadata = z.object({
  client_id: z.string().optional(),
  client_name: ClientName.catch('An unnamed client'),
  redirect_uris: z
    .array(z.string().max(1000))
    .max(20)
    .transform((uris) => uris.filter(isSafeRedirectUri)),
  token_endpoint_auth_method: z.string().optional(),
  token_endpoint_auth_methods_supported: z.array(z.string()).optional(),
});
export type ClientMetadata = z.output<typeof ClientMetadata>;

/** Nothing if it is not JSON of that shape. */
export function parseClientMetadata(bytes: Uint8Array): ClientMetadata | undefined {
  try {
    return ClientMetadata.parse(JSON.parse(new TextDecoder().decode(bytes)));
  } catch {
    return undefined;
  }
}
