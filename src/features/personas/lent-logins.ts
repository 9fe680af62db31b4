import { asRefusal, type ErrorCode, KeyporterError } from '../../contract/errors.ts';
import type { Scope } from '../../core/policy/scope.ts';
import { dropHeldState } from '../../core/session/open-session.ts';
import type { Database } from '../../core/store/database.ts';
import { PASSWORD_PLACEHOLDER } from '../../engines/view/password.ts';
import { authenticatedFetch } from '../../tools/authenticated-fetch.ts';
import { browserOpen } from '../../tools/browser-open.ts';
import type { ToolCall } from '../../tools/call.ts';
import { signIn } from '../../tools/sign-in.ts';
import { ToolFailure, type ToolOutput } from '../../tools/tool.ts';
import type { CallTool } from '../runner/effects.ts';
import type { PlayedPersona } from '../runner/tasks.ts';

type Call = (call: Omit<ToolCall, 'signal'>) => Promise<ToolOutput>;

const NEEDS_PERSON = new Set<ErrorCode>(['captcha', 'code_needed', 'passkey']);
const SIGNED_IN =
  'The site asked for a sign-in, and Keyporter signed you in with the stored login. No step was repeated.';

/** The logins that one run of a persona may use. It starts as a stranger, and gets them when it meets a login form. */
export class LentLogins {
  readonly #db: Database;
  readonly #runId: string;
  readonly #persona: PlayedPersona;
  /** Signed out; signed in to a session of its own; or in the site's, since signing in takes a person. */
  #stage: 'stranger' | 'apart' | 'joined' = 'stranger';
  /** It has made or entered an account of its own, for which the login forms that follow are. */
  #hasOwnAccount = false;
  /** Those of the sites, at the last call. */
  #epochs: string | undefined;

  constructor(db: Database, runId: string, persona: PlayedPersona) {
    this.#db = db;
    this.#runId = runId;
    this.#persona = persona;
  }

  /** What a login has opened never outlasts the run, not even for a persistent persona. */
  get scope(): Scope {
    const { id, persistent, siteIds, loginSiteIds } = this.#persona;
    const holder = persistent && loginSiteIds.length === 0 ? id : this.#runId;
    const logins = this.#stage === 'stranger' ? [] : loginSiteIds;
    return { sites: siteIds, logins, stateHolder: this.#stage === 'joined' ? undefined : holder };
  }

  /** Calls tools as `callTool` does, and signs in where that is asked for. */
  around(callTool: CallTool, target: string): CallTool {
    if (this.#persona.loginSiteIds.length === 0) return callTool;
    return async (toolbox, run, asked) => {
      const call: Call = (next) => callTool(toolbox, run, { ...next, signal: asked.signal });
      await this.#dropIfChanged(run.caller.agent.id);
      if (asked.name === signIn.name) return this.#signIn(call, asked.input);
      this.#hasOwnAccount ||= JSON.stringify(asked.input).includes(PASSWORD_PLACEHOLDER);
      const answer = await call(asked).catch(asRefusal);
      const site = this.#stage === 'stranger' && !this.#hasOwnAccount && siteAskingIn(answer);
      if (!site) return answer instanceof KeyporterError ? Promise.reject(answer) : answer;
      await this.#signIn(call, { site });
      const shown = await resume(call, asked, answer, target);
      return { ...shown, text: `${SIGNED_IN}\n${shown.text}` };
    };
  }

  async #signIn(call: Call, input: unknown): Promise<ToolOutput> {
    if (this.#stage === 'stranger') this.#stage = 'apart';
    const answer = await call({ name: signIn.name, input }).catch(asRefusal);
    if (!(answer instanceof KeyporterError)) return answer;
    if (this.#stage === 'joined' || !NEEDS_PERSON.has(answer.code)) throw answer;
    this.#stage = 'joined';
    return call({ name: signIn.name, input });
  }

  /** A person who resets a site or changes its login ends this run's session too. */
  async #dropIfChanged(agentId: string): Promise<void> {
    const sites = this.#db.selectFrom('sites').select('epoch').where('id', 'in', this.#persona.loginSiteIds);
    const epochs = JSON.stringify(await sites.orderBy('id').execute());
    if (this.#stage === 'apart' && epochs !== this.#epochs) {
      await dropHeldState(this.#db, { agentId }, this.#runId);
      this.#stage = 'stranger';
    }
    this.#epochs = epochs;
  }
}

/** The site whose login form a call has ended on. */
function siteAskingIn(answer: ToolOutput | KeyporterError): string | undefined {
  if (!(answer instanceof KeyporterError)) return answer.page?.isWall ? answer.page.siteId : undefined;
  return answer instanceof ToolFailure && answer.code === 'login_required' ? answer.about.siteId : undefined;
}

/** Loads what was wanted. Steps and clicks are not repeated: most login pages send a signed-in user on. */
function resume(call: Call, asked: ToolCall, answer: ToolOutput | KeyporterError, target: string): Promise<ToolOutput> {
  const isLoad = asked.name === browserOpen.name || asked.name === authenticatedFetch.name;
  const page = answer instanceof KeyporterError ? undefined : answer.page;
  const load = (url: string): Promise<ToolOutput> =>
    call({
      name: isLoad ? asked.name : page ? browserOpen.name : authenticatedFetch.name,
      input: { url, site: siteAskingIn(answer) },
    });
  // Some login pages show their form to anyone.
  return (isLoad ? call(asked) : load(page?.url ?? target)).catch((error: unknown) =>
    asRefusal(error).code === 'page_forbidden' ? load(target) : Promise.reject(error),
  );
}
