import type { SlackManifest } from '../../contract/api/channels.ts';

const LONGEST_NAME = 35;

/**
 * A Slack app with what a channel needs, and no more. Slack takes events only with a URL, which a channel has once it
 * has the app's credentials. So an app is made without them, and gets them from its channel's manifest.
 */
export function slackManifest(channel?: { name: string; webhook: string }): SlackManifest {
  const name = (channel?.name ?? 'Keyporter').slice(0, LONGEST_NAME).replace(/[\uD800-\uDBFF]$/, '');
  const handle =
    name
      .toLowerCase()
      .match(/[a-z\d._]+/g)
      ?.join('-') ?? 'keyporter';
  const events = channel && {
    event_subscriptions: { request_url: channel.webhook, bot_events: ['app_mention', 'message.im'] },
  };
  const manifest = {
    display_information: { name },
    features: {
      app_home: { messages_tab_enabled: true, messages_tab_read_only_enabled: false },
      bot_user: { display_name: handle, always_online: true },
    },
    oauth_config: { scopes: { bot: ['app_mentions:read', 'chat:write', 'im:history'] } },
    settings: { ...events, socket_mode_enabled: false, token_rotation_enabled: false },
  };
  const query = `new_app=1&manifest_json=${encodeURIComponent(JSON.stringify(manifest))}`;
  return { manifest, createUrl: channel ? null : `https://api.slack.com/apps?${query}` };
}
