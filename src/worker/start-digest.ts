import { UserError } from '../base/errors.ts';
import type { Firing } from '../schedules/firings.ts';
import type { Kit } from '../tools/tool.ts';

export async function startDigest(_kit: Kit, _firing: Firing, _closing: AbortSignal): Promise<() => void> {
  throw new UserError('TODO');
}
