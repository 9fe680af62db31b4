import type { AccessRequest, ShownWrite } from '../../contract/api/requests.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import { timestamp } from '../../contract/stamps.ts';
import type { Write } from '../../contract/traffic.ts';
import { findRow, getRow, insertRow } from '../../core/store/database.ts';
import type { RowKey } from '../../core/store/tables.ts';
import type { RequestRow, RequestStore } from './tables.ts';

const MOST_FIELDS = 500;
const LONGEST_VALUE = 20_000;
const LONGEST_LABEL = 2000;
const PICTURE_KEPT_MS = 24 * 3_600_000;
const PICTURE_TYPES = ['image/jpeg', 'image/png', 'image/webp'];
/** What could reorder or hide the text around it, or steer a terminal. Joiners stay, since many scripts need them. */
const UNSEEN = /(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}\p{Cs}]/gu;

export interface Picture {
  mimeType: string;
  bytes: Uint8Array;
}

/** A write within a card's limits. What a person would not see is spelled out, and what is left out is counted. */
export function toShow({ method, url, kind, reason, isOfAccount, step, fields }: Write): ShownWrite {
  const shown = fields
    .slice(0, MOST_FIELDS)
    .map(({ name, value }) => ({ name: toLabel(name), value: visible(value, LONGEST_VALUE) }));
  if (fields.length > MOST_FIELDS) shown.push({ name: '…', value: `${fields.length - MOST_FIELDS} more fields` });
  // The kind is compared with those of later writes, so it stays as it is.
  return {
    method: toLabel(method),
    url: toLabel(url),
    kind,
    reason,
    isOfAccount,
    step: step && toLabel(step),
    fields: shown,
  };
}

export function toLabel(text: string): string {
  return visible(text.replace(/\s+/g, ' '), LONGEST_LABEL);
}

function visible(text: string, most: number): string {
  const spell = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  const kept = text.slice(0, most).replaceAll('\r\n', '\n').replace(UNSEEN, spell);
  return text.length > most ? `${kept}… (${text.length - most} more characters)` : kept;
}

export async function keepWrite(
  { db, sealer }: RequestStore,
  { id, workspaceId }: RowKey,
  write: ShownWrite,
  picture: Picture | undefined,
): Promise<void> {
  const place = { id, workspaceId };
  const keep = async (table: 'requestWrites' | 'requestPictures', value: object): Promise<void> =>
    insertRow(db, table, { ...place, sealed: await sealer.seal(table, place, new Secret(value)) });
  await keep('requestWrites', write);
  if (picture && PICTURE_TYPES.includes(picture.mimeType))
    await keep('requestPictures', { mimeType: picture.mimeType, data: Buffer.from(picture.bytes).toString('base64') });
}

/** Pictures are large, and of use only around the time of the answer. */
export async function deleteOldPictures({ db }: RequestStore): Promise<void> {
  const old = db.selectFrom('requests').select('id').where('createdAt', '<', timestamp(-PICTURE_KEPT_MS));
  await db.deleteFrom('requestPictures').where('id', 'in', old).execute();
}

export async function writeOf({ db, sealer }: RequestStore, id: string): Promise<ShownWrite> {
  return (await sealer.unseal<ShownWrite>('requestWrites', await getRow(db, 'requestWrites', { id }))).reveal();
}

export async function describeWrite(store: RequestStore, request: RequestRow): Promise<AccessRequest['write']> {
  const { id, outcome, siteStatus } = request;
  const picture = await store.db.selectFrom('requestPictures').select('id').where('id', '=', id).executeTakeFirst();
  return outcome && { ...(await writeOf(store, id)), outcome, siteStatus, hasPicture: picture !== undefined };
}

export async function pictureOf({ db, sealer }: RequestStore, { id }: RequestRow): Promise<Response> {
  const row = await findRow(db, 'requestPictures', { id });
  if (!row) throw new KeyporterError('not_found', 'This request has no picture. One is kept for a day.');
  const { mimeType, data } = (await sealer.unseal<{ mimeType: string; data: string }>('requestPictures', row)).reveal();
  const headers = { 'content-type': mimeType, 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' };
  return new Response(Buffer.from(data, 'base64'), { headers });
}
