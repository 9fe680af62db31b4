import { callSlackApi, SlackApiError } from '@chat-adapter/slack/api';
import { escapeSlackText, unescapeSlackText } from '@chat-adapter/slack/format';
import { parseSlackWebhookBody, type SlackWebhookPayload, verifySlackSignature } from '@chat-adapter/slack/webhook';
import type { SlackCredentials } from '../../contract/api/channels.ts';
import { KeyporterError } from '../../contract/errors.ts';
import type { Secret } from '../../contract/secret.ts';
import { chatText } from './chat-text.ts';
import type { Incoming } from './messages.ts';
import { type Fetch, type Messenger, notDelivered, retrying, Unverified } from './messenger.ts';

/** Every other subtype is an edit, a deletion, a bot or a notice. */
const FROM_A_PERSON = new Set<unknown>([undefined, 'file_share', 'thread_broadcast']);

/** Slack's crawler would fetch a link, and with it whatever a page talked the model into putting there. */
const ONLY_TEXT = { unfurl_links: false, unfurl_media: false, link_names: false };

const NEW_TOKEN =
  "Install the app in Slack again, and replace the channel's credentials with its Bot User OAuth Token.";
const INVITE = 'Invite the app to that Slack channel.';
const ADVICE = new Map<unknown, string>([
  ['invalid_auth', NEW_TOKEN],
  ['token_revoked', NEW_TOKEN],
  ['token_expired', NEW_TOKEN],
  ['account_inactive', NEW_TOKEN],
  ['not_allowed_token_type', NEW_TOKEN],
  ['missing_scope', "Give the app the bot scope `chat:write`, as the channel's manifest does, and install it again."],
  ['messages_tab_disabled', "Turn on the Messages tab under the app's App Home, as the channel's manifest does."],
  ['not_in_channel', INVITE],
  ['channel_not_found', INVITE],
  [429, 'Slack is limiting how fast the app posts. The next reply may get through.'],
]);
const SIGNATURE_SECONDS = 300;

export function slack(credentials: Secret<SlackCredentials>, fetch: Fetch, signal: AbortSignal): Messenger {
  return {
    async read({ headers }, body) {
      await verifySlackSignature(body, headers, credentials.reveal()).catch(() =>
        Promise.reject(new Unverified(whyUnverified(headers))),
      );
      const payload = parse(body);
      return { messages: messagesIn(payload), reply: payload.kind === 'url_verification' ? payload.challenge : '' };
    },

    format: (markdown) => chatText(markdown).map(escapeSlackText),

    async post({ place, thread }, text) {
      const { botToken: token, apiUrl } = credentials.reveal();
      const { ok, error } = await callSlackApi(
        'chat.postMessage',
        { channel: place, thread_ts: thread, text, ...ONLY_TEXT },
        { token, apiUrl: apiUrl?.replace(/\/?$/, '/'), contentType: 'json', fetch: retrying(fetch, signal) },
      ).catch((failure) =>
        failure instanceof SlackApiError ? { ok: false, error: failure.status } : Promise.reject(failure),
      );
      if (!ok) throw notDelivered('Slack', error, ADVICE.get(error));
    },
  };
}

function whyUnverified(headers: Headers): string | undefined {
  if (!headers.has('x-slack-signature')) return undefined;
  return Math.abs(Date.now() / 1000 - Number(headers.get('x-slack-request-timestamp'))) > SIGNATURE_SECONDS
    ? "Slack's latest request was dated more than five minutes from the gateway's clock. Set that clock right."
    : "Slack's latest request did not match the signing secret. Replace the credentials, with the Signing Secret from the app's Basic Information.";
}

function parse(body: string): SlackWebhookPayload {
  try {
    return parseSlackWebhookBody(body);
  } catch {
    throw new KeyporterError('invalid_request', "The body is not one of Slack's events. Check what sent it.");
  }
}

function messagesIn(payload: SlackWebhookPayload): Incoming[] {
  if (payload.kind !== 'app_mention' && payload.kind !== 'direct_message') return [];
  const { userId: sender, channelId: place, ts, threadTs, raw } = payload;
  if (!sender || raw.bot_id || !FROM_A_PERSON.has(raw.subtype)) return [];
  const direct = payload.kind === 'direct_message';
  const thread = direct && threadTs === ts ? undefined : threadTs;
  return [{ event: `${place} ${ts}`, sender, place, thread, direct, ...readText(payload.text) }];
}

/**
 * What the person wrote, without the mention that it opens with. Slack turns `example.com` into a link with that label.
 * Any other label hides its address, which pasted text may have brought along unseen.
 */
export function readText(mrkdwn: string): Pick<Incoming, 'text' | 'forwarded'> {
  let forwarded = false;
  const unwrap = (_: string, target: string, label = target): string => {
    if (!/^https?:/i.test(target) || [target, target.replace(/^https?:\/\//i, '')].includes(label)) return label;
    forwarded = true;
    return `${label} (${target})`;
  };
  const words = mrkdwn.replace(/^\s*<@[^<>]*>/, '').replace(/<([^<>|]*)(?:\|([^<>]*))?>/g, unwrap);
  return { text: unescapeSlackText(words).trim(), forwarded };
}
