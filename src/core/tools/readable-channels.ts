import { privateOwner, visibleAudiences } from '../chat/audience.ts';
import type { Address } from '../util/ids.ts';
import type { ToolContext } from './tool.ts';

/** The conversation's own channel or DM, then the client's channels that its audience may see. No other DM. */
export function readableChannels({ client: { settings }, conversation, scope }: ToolContext): [Address, ...Address[]] {
  const team = visibleAudiences(scope).includes('team') ? settings.channels : [];
  const own = privateOwner(scope.audience) ?? conversation.channel;
  return [own, ...[...team, ...settings.shared_channels].filter((one) => one !== own)];
}
