import { createRequire } from 'node:module';
import type { Span } from '../../../core/redact/span.ts';

interface Source {
  content: string;
  filePath: string;
  ext: string;
}

interface Scanner {
  file?(source: Source): void;
}

/** As much of secretlint's interface for rules as those below use. */
interface Rule {
  meta: { id: string };
  create(
    context: { createTranslator(): () => string; report(found: { range: [number, number] }): void },
    options: object,
  ): Scanner;
}

/** These judge whole files or comments, or report more than the secret. shapes.ts covers what they would find. */
const UNFIT = /-(?:filter-comments|gcp|privatekey|basicauth|database-connection-string)$/;

let scanners: Scanner[] | undefined;
let reported: Span[] = [];

/** Most gateways never meet a word that could be a key, so the rules are loaded at the first. */
function load(): Scanner[] {
  const { rules }: { rules: Rule[] } = createRequire(import.meta.url)('@secretlint/secretlint-rule-preset-recommend');
  const context: Parameters<Rule['create']>[0] = {
    createTranslator: () => () => '',
    report: ({ range: [start, end] }) => reported.push({ start, end }),
  };
  return rules.filter(({ meta }) => !UNFIT.test(meta.id)).map((rule) => rule.create(context, {}));
}

/** Where secretlint's recommended rules find a provider's token. Its own engine is asynchronous, and masking is not. */
export function providerTokens(content: string): Span[] {
  scanners ??= load();
  reported = [];
  for (const scanner of scanners) scanner.file?.({ content, filePath: '', ext: '' });
  return reported;
}
