import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { AuditEntry } from '../contract/api/audit.ts';
import type { AuditExport } from '../contract/api/operations.ts';
import type { Member } from '../core/identity/members.ts';
import type { Database } from '../core/store/database.ts';
import { matchingAudit, readAuditRow } from './audit-list.ts';

const PAGE_ROWS = 500;
const HEADINGS = 'id,at,action,decision,reason,detail,memberId,runId,agentId,agentName,siteId,siteName';
/** Without it, Excel reads UTF-8 as the system's code page. */
const BYTE_ORDER_MARK = '\uFEFF';

/** Every row that the member may see and the filter lets through, oldest first. */
export async function* exportAudit(db: Database, member: Member, wanted: AuditExport): AsyncGenerator<string> {
  const matching = db
    .selectFrom('audit')
    .selectAll()
    .where(await matchingAudit(db, member, wanted));
  const csv = wanted.format === 'csv';
  if (csv) yield `${BYTE_ORDER_MARK}${HEADINGS}\r\n`;
  for (let after = 0; ; await yieldTurn()) {
    const page = (await matching.where('id', '>', after).orderBy('id').limit(PAGE_ROWS).execute()).map(readAuditRow);
    const last = page.at(-1);
    if (!last) return;
    yield page.map((entry) => (csv ? csvLine(entry) : `${JSON.stringify(entry)}\n`)).join('');
    after = last.id;
  }
}

function csvLine({ id, at, action, decision, reason, detail, memberId, runId, agent, site }: AuditEntry): string {
  const cells = [at, action, decision, reason, detail, memberId, runId, agent?.id, agent?.name, site?.id, site?.name];
  return `${id},${cells.map((cell) => csvCell(cell ?? '')).join(',')}\r\n`;
}

/**
 * A spreadsheet runs a cell that starts with = + - or @, so that gets an apostrophe. So does one after a semicolon,
 * tab or line break, where a spreadsheet that is set to another separator would start a cell.
 */
export function csvCell(text: string): string {
  const inert = text.replace(/(?<=^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])/g, "'");
  return inert && `"${inert.replaceAll('"', '""')}"`;
}
