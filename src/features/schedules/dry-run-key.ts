import { sha256 } from '../../core/util/ids.ts';
import { canonicalJson } from '../../core/util/text.ts';
import type { Plan } from './tables.ts';

/** Set in the client's state once a run of this task, dry or real, has worked. */
export const trialKey = ({ prompt, skills, source }: Plan): string =>
  `tried:${sha256(canonicalJson([prompt, skills, source])).slice(0, 24)}`;
