import type { PlatformAdapter } from '../chat/platform.ts';
import type { Client } from '../clients/client.ts';
import type { Conversation } from '../store/conversations.ts';
import type { ClientContext, PlatformReaders } from '../tools/tool.ts';

/** A conversation within its client. */
export interface ConversationContext {
  client: Client;
  conversation: Conversation;
}

/** What a step is given. */
export interface StepContext extends ConversationContext, ClientContext {
  /** Absent while the conversation's platform is not connected. */
  channel: Pick<PlatformAdapter, 'readThread' | 'download' | 'typing' | 'editIntervalMs'> | undefined;
  /** Every platform's, for tools. Absent in a trial. */
  channels?: PlatformReaders;
  /** The process is stopping: finish the tool in hand and start nothing more. */
  closing: AbortSignal;
  /** Calls the listener after commits to the client's database, until the step ends. */
  onChange(listener: () => void): void;
}
