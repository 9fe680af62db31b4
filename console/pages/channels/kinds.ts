import type { ChannelKind } from '../../../src/contract/api/channels.ts';

export const KIND_NAMES: Record<ChannelKind, string> = { widget: 'Web widget', slack: 'Slack', whatsapp: 'WhatsApp' };

export const CREDENTIAL_LABELS: Record<ChannelKind, Record<string, string>> = {
  widget: {},
  slack: { botToken: 'Bot user OAuth token', signingSecret: 'Signing secret' },
  whatsapp: {
    phoneNumberId: 'Phone number ID',
    accessToken: 'Access token',
    appSecret: 'App secret',
    verifyToken: 'Verify token',
  },
};

export const SET_UP: Record<ChannelKind, string> = {
  widget: 'Paste this into any page of the listed origins.',
  slack:
    "Give this as the request URL under your Slack app's Event Subscriptions, and subscribe the bot to `app_mention` and `message.im`.",
  whatsapp:
    "Give this as the callback URL of your Meta app's WhatsApp webhook, with the same verify token, and subscribe to `messages`.",
};
