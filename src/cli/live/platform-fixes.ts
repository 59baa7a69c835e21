import { SendError } from '../../core/chat/platform.ts';
import type { SendFix } from '../../core/chat/platform-definition.ts';
import { messageOf } from '../../core/util/errors.ts';
import type { LiveMessages } from '../messages/live.ts';
import { Timeout, UNREACHABLE } from './step.ts';

export function diagnose(error: unknown, sendFixes: SendFix[], { fixes }: LiveMessages): Omit<SendFix, 'pattern'> {
  const message = messageOf(error);
  const known = sendFixes.find(({ pattern }) => pattern.test(message));
  if (known) return known;
  if (error instanceof Timeout || /timed out|did not answer/.test(message)) return { fix: fixes.slow };
  // Such a status comes from a firewall or a proxy on the way.
  if (UNREACHABLE.test(message) || /HTTP 40[37]/.test(message)) return { fix: fixes.network };
  if (error instanceof SendError && error.failure !== 'refused' && error.failure !== 'gone') return { fix: fixes.busy };
  return { fix: fixes.refused, blocksAll: error instanceof SendError && error.barred };
}
