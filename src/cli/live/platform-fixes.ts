// The fix for a failed send. A platform needs no entry here: its refusals then get the general advice.

import { SendError } from '../../core/chat/platform.ts';
import { messageOf } from '../../core/util/errors.ts';
import { type Address, type Platform, platformOf } from '../../core/util/ids.ts';
import type { LiveWording } from '../messages/live.ts';
import { Timeout, UNREACHABLE } from './step.ts';

interface Diagnosis {
  fix: string;
  /** Nothing else would get through to the operator either. */
  blocksAll?: boolean;
}

type Refusal = Diagnosis & { words: RegExp };

const REFUSALS: Partial<Record<Platform, (fixes: LiveWording['fixes'], operator: Address) => Refusal[]>> = {
  slack: (fixes, operator) => [
    { words: /missing_scope/, fix: fixes.scope },
    {
      words: /invalid_auth|not_authed|token_(revoked|expired)|account_inactive|not_allowed_token_type/,
      fix: fixes.token('SLACK_BOT_TOKEN'),
      blocksAll: true,
    },
    { words: /messages_tab_disabled/, fix: fixes.messagesTab, blocksAll: true },
    {
      words: /user_not_(found|visible)|user_disabled|cannot_dm_bot|channel_not_found/,
      fix: fixes.operatorId(operator),
      blocksAll: true,
    },
    { words: /file_upload|storage_limit/, fix: fixes.uploadsOff },
  ],
  telegram: (fixes, operator) => [
    { words: /answered (401|404)/, fix: fixes.token('TELEGRAM_BOT_TOKEN'), blocksAll: true },
    { words: /answered 403|chat not found|PEER_ID_INVALID/i, fix: fixes.startBot(operator), blocksAll: true },
  ],
};

export function diagnose(error: unknown, operator: Address, { fixes }: LiveWording): Diagnosis {
  const message = messageOf(error);
  const known = REFUSALS[platformOf(operator)]?.(fixes, operator).find(({ words }) => words.test(message));
  if (known) return known;
  if (error instanceof Timeout || /timed out|did not answer/.test(message)) return { fix: fixes.slow };
  // Such a status comes from a firewall or a proxy on the way.
  if (UNREACHABLE.test(message) || /HTTP 40[37]/.test(message)) return { fix: fixes.network };
  if (error instanceof SendError && error.failure !== 'refused' && error.failure !== 'gone') return { fix: fixes.busy };
  return { fix: fixes.refused, blocksAll: error instanceof SendError && error.barred };
}
