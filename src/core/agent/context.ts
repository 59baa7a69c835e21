import type { PlatformAdapter } from '../chat/platform.ts';
import type { Client } from '../clients/client.ts';
import type { Conversation } from '../store/conversations.ts';
import type { ClientContext, PlatformReaders } from '../tools/tool.ts';

export interface ConversationContext {
  client: Client;
  conversation: Conversation;
}

export interface StepContext extends ConversationContext, ClientContext {
  /** Absent while the conversation's platform is not connected. */
  channel: Pick<PlatformAdapter, 'readThread' | 'download' | 'typing' | 'editIntervalMs'> | undefined;
  /** All connected platforms, for tools. Absent in a trial. */
  channels?: PlatformReaders;
  /** Aborted at shutdown: finish the running tool and start nothing more. */
  shutdown: AbortSignal;
  /** Calls the listener after commits to the client's database, until the step ends. */
  onChange(listener: () => void): void;
}
