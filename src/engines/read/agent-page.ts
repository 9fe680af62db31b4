import type { KeyporterError } from '../../contract/errors.ts';
import type { PageSigns } from '../../contract/session.ts';
import { Trail } from '../procedures/trail.ts';
import { blockedProblem } from '../session/problems.ts';
import { RunWrites } from '../session/run-writes.ts';
import type { SitePage } from '../session/site-page.ts';
import type { ListedTab } from '../view/notes.ts';
import { Refs } from '../view/refs.ts';
import { NO_FILES, type RunFiles } from '../view/run-files.ts';
import { TypedTexts } from '../view/typed-texts.ts';
import { AgentView } from '../view/view.ts';
import { type OwnAccount, ownPassword } from './own-password.ts';

/** What all of one run's browsers share: refs never repeat across them, and a file can be uploaded in any. */
export class RunMemory {
  readonly refs = new Refs();
  readonly typed = new TypedTexts();
  readonly writes = new RunWrites();
  readonly trail = new Trail();
  /** The run's files, for a page of this site. */
  filesOn: (siteId: string) => RunFiles = () => NO_FILES;
  account: OwnAccount | undefined;
  /** The run's tabs on every site, in the order in which they are numbered. */
  listTabs: (() => ListedTab[]) | undefined;

  constructor() {
    this.writes.onTry = (write) => this.trail.noteWrite(write);
  }
}

/** An agent's eyes and hands in a site's page, within its grant. */
export class AgentPage {
  readonly #page: SitePage;
  readonly memory: RunMemory;
  readonly view: AgentView;
  #hasCaptured = false;

  constructor(page: SitePage, memory: RunMemory = new RunMemory()) {
    const { browser, lease } = page;
    this.#page = page;
    this.memory = memory;
    page.gate.run = memory.writes;
    this.view = new AgentView({
      ...memory,
      browser,
      files: memory.filesOn(lease.site.id),
      redactor: lease.redactor,
      password: memory.account && ownPassword(lease, memory.account),
      watch: page.gate,
      learnSecrets: () => {
        this.#hasCaptured = true;
        return page.capture();
      },
    });
  }

  /** Uses the view, and sees to it that the session has what the page changed. */
  async take<T>(use: (view: AgentView) => Promise<T>): Promise<T> {
    this.#hasCaptured = false;
    const value = await use(this.view);
    if (!this.#hasCaptured) await this.#page.capture();
    return value;
  }

  offLimits(signs: PageSigns): KeyporterError | undefined {
    const refusal = this.#page.offLimits();
    return refusal && blockedProblem(this.#page.lease, signs, refusal);
  }
}
