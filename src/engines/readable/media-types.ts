import { getExtension, getMimeType } from 'hono/utils/mime';

const OFFICE = 'application/vnd.openxmlformats-officedocument';
const OPEN_DOCUMENT = 'application/vnd.oasis.opendocument';

/** What people attach to forms, and Hono's table of what sites serve leaves out or names otherwise than browsers do. */
const DOCUMENTS = new Map(
  Object.entries({
    doc: 'application/msword',
    docx: `${OFFICE}.wordprocessingml.document`,
    xls: 'application/vnd.ms-excel',
    xlsx: `${OFFICE}.spreadsheetml.sheet`,
    ppt: 'application/vnd.ms-powerpoint',
    pptx: `${OFFICE}.presentationml.presentation`,
    odt: `${OPEN_DOCUMENT}.text`,
    ods: `${OPEN_DOCUMENT}.spreadsheet`,
    odp: `${OPEN_DOCUMENT}.presentation`,
    eml: 'message/rfc822',
    heic: 'image/heic',
    m4a: 'audio/mp4',
    md: 'text/markdown',
    mov: 'video/quicktime',
    tar: 'application/x-tar',
    tsv: 'text/tab-separated-values',
    vcf: 'text/vcard',
    wav: 'audio/wav',
    xml: 'text/xml',
    yaml: 'application/yaml',
    yml: 'application/yaml',
  }),
);

/** The type that a browser gives a file of this name. */
export function mediaTypeOf(name: string): string {
  const extension = /\.([a-z\d]+)$/i.exec(name)?.[1]?.toLowerCase() ?? '';
  const type = DOCUMENTS.get(extension) ?? getMimeType(`.${extension}`);
  return typeof type === 'string' ? type.replace(/;.*/, '') : 'application/octet-stream';
}

export function extensionOf(mediaType: string): string | undefined {
  if (mediaType === 'application/octet-stream') return undefined;
  return [...DOCUMENTS].find(([, type]) => type === mediaType)?.[0] ?? getExtension(mediaType);
}
