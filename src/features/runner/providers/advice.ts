import { KeyporterError } from '../../../contract/errors.ts';
import type { Failure, Reason } from './failure.ts';
import type { Model } from './model.ts';

const QUOTED_CHARACTERS = 400;
const AGAIN = 'with `keyporter model add --replace`';
const CHECK_URL = "Check that the provider's URL is the base of its API, which mostly ends in /v1, and its kind.";
const NAME_KIND = `An admin can say which provider is behind this address, ${AGAIN} and \`--kind\`.`;
const TRY_LATER = 'Try again later, or use another provider.';

/** What the provider did, and what to do about it. */
const WORDS: Record<Reason, [what: string, advice: string]> = {
  credit: [
    'has no credit or quota left',
    "Add credit or raise the account's limit, or wait until its quota is renewed.",
  ],
  key: ['did not accept its key', `An admin can enter the key again ${AGAIN}.`],
  forbidden: ['denied access', 'Check that the key may use this model, and from this network and country.'],
  model_name: [
    'does not have this model',
    "Check the model's name in the agent's definition and in `keyporter model ls`.",
  ],
  no_tools: ['cannot call tools with this model', 'Choose a model that can, or turn tool calling on in its server.'],
  pictures: ['did not take a picture', 'Choose a model with vision.'],
  too_long: [
    'takes less than this prompt, even without its older pages',
    'Choose a model with a larger context, have the agent ask for fewer `max_tokens`, or start a new conversation.',
  ],
  truncated: [
    'cut the prompt short without saying so',
    `Its reply was not used. Give the model a larger context in its server. An admin can state the size ${AGAIN} and ` +
      '`--context`, and for Ollama `--kind ollama` sets it.',
  ],
  rate_limit: ['is limiting the rate of requests', "Start fewer runs at once, or raise the account's rate limit."],
  overloaded: ['is overloaded or down', TRY_LATER],
  filter: ['blocked the request with its content filter', 'Reword the task, or leave out the page that set it off.'],
  web_page: ['answered with a web page, not as an API', CHECK_URL],
  wrong_url: ['has no such API at its address', CHECK_URL],
  other_api: [
    'does not offer this API for this model',
    "Check the provider's kind, which may need to be `openai-responses`, and on Azure the URL's api-version.",
  ],
  wants_reasoning: ["wants the model's reasoning back in a form of its own", NAME_KIND],
  stale_reasoning: ["refused the model's earlier reasoning", NAME_KIND],
  no_reasoning: ["refused the model's earlier reasoning", NAME_KIND],
  silent: [
    'sent nothing',
    `Check that it is up. If the model is only slow, an admin can allow more ${AGAIN} and \`--timeout\`.`,
  ],
  broke_off: ['gave no complete reply', TRY_LATER],
  unreachable: ['is out of reach', ''],
  certificate: [
    'has no trusted HTTPS connection',
    'Check whether its URL needs http. For a private certificate authority, or a proxy that inspects TLS, start the gateway with NODE_EXTRA_CA_CERTS.',
  ],
  closed_address: ['failed', ''],
  refused: ['refused the request', 'Try the provider with `keyporter model check`, or use another model.'],
};

const OLLAMA_CONTEXT = `An admin can give it more ${AGAIN} and \`--context\`, as far as the model and the machine allow.`;

/** A few words on a failure, with none of the provider's own. */
export function gistOf({ provider }: Model, { reason }: Failure): string {
  return `The model provider ${provider.name} ${WORDS[reason][0]}`;
}

export function modelError(model: Model, failure: Failure, tries = 1): KeyporterError {
  const { reason, facts } = failure;
  // Masked before it is cut, or the start of a key could be left.
  const said = facts.said && JSON.stringify(model.redactor.text(facts.said).slice(0, QUOTED_CHARACTERS));
  const answer = [facts.status, said].filter(Boolean).join(': ');
  const advice = adviceFor(model, reason);
  const what = [gistOf(model, failure), advice && facts.detail, answer && `(${answer})`].filter(Boolean).join(' ');
  return new KeyporterError(
    'model_error',
    `${what}${tries > 1 ? `, in ${tries} tries` : ''}. ${advice || facts.detail}`,
  );
}

function adviceFor({ dialects: [dialect], name, contextTokens }: Model, reason: Reason): string {
  if (reason === 'model_name' && dialect.startsWith('azure')) return "Give the deployment's name as the model.";
  if (dialect !== 'ollama') return WORDS[reason][1];
  if (reason === 'model_name') return `Fetch it with \`ollama pull ${name}\`, or check its name.`;
  const isSize = reason === 'too_long' || reason === 'truncated';
  return isSize ? `Its context is ${contextTokens} tokens. ${OLLAMA_CONTEXT}` : WORDS[reason][1];
}
