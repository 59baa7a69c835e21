// Checks a fetched skill before it is staged. A person asked for it, so findings are warnings and not refusals.

import type { Library } from '../../../core/clients/client.ts';
import { escapeInvisible } from '../../../core/util/text.ts';
import { parseBundle } from '../bundle.ts';
import { type Checker, judgeDraft, knownSkills, nearCopy } from '../duplicates.ts';
import type { SkillText } from '../format.ts';
import { failedGates } from '../gates.ts';
import { liveVersions, recordOf } from '../ledger.ts';
import { candidatesIn } from '../staging.ts';
import type { Checks, SkillSource } from '../tables.ts';
import { hubMessages } from './messages.ts';
import type { FetchedSkill } from './offers.ts';
import { scanSkill } from './scan.ts';

export interface Origin {
  source: SkillSource;
  /** The version as it was fetched, before anyone edited it. */
  arrived: string | null;
}

/** Where a live skill was installed from. A manual edit clears the source in its record, so this reads its history. */
export function originOf(library: Library, name: string): Origin | undefined {
  if (!recordOf(library, name)?.hash) return undefined;
  const event = liveVersions(library, name).find(({ source }) => source);
  const source = event?.source;
  if (!source) return undefined;
  const first = candidatesIn(library, ['promoted', 'revised']).find(
    (one) => one.name === name && one.source?.pin === source.pin && one.source.path === source.path,
  );
  return { source, arrived: first?.hash ?? event.hash };
}

async function duplicateCheck(checker: Checker, library: Library, draft: SkillText): Promise<Omit<Checks, 'gates'>> {
  const messages = hubMessages[library.settings.language];
  // A card for the shared library must not name a client's own skills.
  const known = knownSkills(checker, { audience: 'team', clientFacing: false }).filter(
    (one) => library.parent || !one.library.parent,
  );
  const revises = known.some(({ name, state }) => name === draft.name && state === 'active');
  const rivals = known.filter(({ name, state }) => name !== draft.name || state === 'rejected');
  const copy = nearCopy(draft, rivals, revises);
  const repeats = copy ? [messages.duplicate(copy.name, messages.state[copy.state])] : [];
  if (revises) return { duplicates: 'upgrade', warnings: repeats };
  if (copy) return { duplicates: 'overlap', nearest: copy.name, warnings: repeats };
  const verdict = await judgeDraft(checker, draft, undefined, rivals, {});
  if (!verdict?.verdict) return { duplicates: 'unchecked', warnings: [] };
  const { nearest, reason } = verdict;
  const same = verdict.verdict !== 'new' && nearest;
  const warnings = same ? [messages.duplicate(same.name, messages.state[same.state])] : [];
  return { duplicates: same ? 'overlap' : 'new', nearest: nearest?.name, reason, warnings };
}

function whatItReplaces(library: Library, { name, source }: FetchedSkill): string[] {
  const messages = hubMessages[library.settings.language];
  const [live, origin] = [recordOf(library, name)?.hash, originOf(library, name)];
  if (!live) return [];
  if (origin?.source.location !== source.location) return [messages.replacesOther];
  return origin.arrived === live ? [] : [messages.replacesEdits];
}

export async function checkFetchedSkill(checker: Checker, library: Library, fetched: FetchedSkill): Promise<Checks> {
  const { name, bundle } = fetched;
  const skill = parseBundle(bundle, name);
  const duplicates = await duplicateCheck(checker, library, { ...skill, name });
  const warnings = [
    ...whatItReplaces(library, fetched),
    ...scanSkill(bundle, hubMessages[library.settings.language]),
    ...duplicates.warnings,
    ...skill.warnings,
  ];
  return { ...duplicates, gates: failedGates(skill), warnings: warnings.map(escapeInvisible) };
}
