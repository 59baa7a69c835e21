import { privateOwner, visibleAudiences } from '../chat/audience.ts';
import type { Address } from '../util/ids.ts';
import type { ToolContext } from './tool.ts';

/** A conversation's own place, which is the only DM, then those of the client's channels that its audience may see. */
export function readableChannels({ client: { settings }, conversation, scope }: ToolContext): [Address, ...Address[]] {
  const team = visibleAudiences(scope).includes('team') ? settings.channels : [];
  const own = privateOwner(scope.audience) ?? conversation.channel;
  return [own, ...[...team, ...settings.shared_channels].filter((one) => one !== own)];
}
