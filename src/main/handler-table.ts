import type { Route } from '../contract/api/route.ts';
import { routes } from '../contract/api/routes.ts';
import { impactKey } from '../contract/impact.ts';
import type { Rule } from '../features/dependents.ts';
import { foresee, type RemovalFinder, remove } from '../features/removals/serve.ts';
import type { Handler } from '../server/app.ts';

/** Every route's code, bound to what it works with. One that destroys gets there only through the rules. */
export class HandlerTable {
  readonly handlers = new Map<string, Handler>();
  readonly rules: Rule[] = [];

  serve<Parts>(served: Record<string, (call: never, parts: Parts) => Promise<unknown>>, parts: Parts): void {
    for (const [key, handler] of Object.entries(served)) {
      if ((routes as Record<string, Route>)[key]?.destroys) {
        const find = handler as RemovalFinder;
        this.handlers.set(key, (call) => remove(this.rules, find, call as never, parts as never));
        this.handlers.set(impactKey(key), (call) => foresee(this.rules, find, call as never, parts as never));
      } else this.handlers.set(key, (call) => handler(call as never, parts));
    }
  }
}
