import type { Channel } from '../chat/platform.ts';
import type { Client } from '../clients/client.ts';
import type { Conversation } from '../store/conversations.ts';
import type { Channels, Kit } from '../tools/tool.ts';

/** A conversation within its client. */
export interface Talk {
  client: Client;
  conversation: Conversation;
}

/** What a step is given. */
export interface Turn extends Talk, Kit {
  /** Absent while the conversation's platform is not connected. */
  channel: Pick<Channel, 'readThread' | 'download' | 'typing' | 'editIntervalMs'> | undefined;
  /** Every platform's, for tools. Absent in a trial. */
  channels?: Channels;
  /** The process is stopping: finish the tool in hand and start nothing more. */
  closing: AbortSignal;
  /** Calls the listener after commits to the client's database, until the step ends. */
  onChange(listener: () => void): void;
}
