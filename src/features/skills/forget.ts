// `/forget` erases no skill. Its card lists the skills that match.

import path from 'node:path';
import { type Scope, visibleAudiences } from '../../core/chat/audience.ts';
import type { Client } from '../../core/clients/client.ts';
import type { ForgetPart } from '../../core/data/forget.ts';
import type { Matcher } from '../../core/data/matcher.ts';
import { sentenceWithNames } from '../../core/data/messages.ts';
import { defineMessages } from '../../core/messages/language.ts';
import { decodeText } from '../../core/util/encoding.ts';
import { kindOf } from '../documents/index.ts';
import { fileHolds, textHolds } from '../files/index.ts';
import { filesIn } from './bundle.ts';
import { eventsOf, versionOf } from './ledger.ts';
import { skillsFor } from './library.ts';
import { openCandidates } from './staging.ts';

const forgetMessages = defineMessages(
  {
    skillsLeft: (names: string) => `Not erased, because they are skills: ${names}. Have them edited or archived.`,
    candidatesLeft: (names: string) => `Not erased, because they are candidate skills: ${names}. Have them rejected.`,
    pastSkillsLeft: (names: string) => `Not erased, because the record of skills keeps them: old versions of ${names}.`,
  },
  {
    skillsLeft: (names) => `这些是技能，不会抹除：${names}。请修改或归档它们。`,
    candidatesLeft: (names) => `这些是候选技能，不会抹除：${names}。请拒绝它们。`,
    pastSkillsLeft: (names) => `技能记录保留着这些技能的旧版本，不会抹除：${names}。`,
  },
);

interface SkillMatches {
  live: string[];
  candidates: string[];
  /** Skills that match only in a version that is no longer live. */
  past: string[];
}

/** Only the team is told of candidates and old versions. In the shared library, only this client's candidates count. */
async function findSkills(client: Client, matcher: Matcher, scope: Scope): Promise<SkillMatches> {
  const found: SkillMatches = { live: [], candidates: [], past: [] };
  for (const { name, folder } of skillsFor(client, scope)) {
    for (const file of filesIn(folder))
      if (!found.live.includes(name) && (await fileHolds(matcher, path.join(folder, file)))) found.live.push(name);
  }
  if (!visibleAudiences(scope).includes('team')) return found;
  const { library } = client;
  const stored = [
    ...openCandidates(library).map((one) => ({ ...one, library, list: found.candidates })),
    ...openCandidates(library.parent)
      .filter((one) => one.client === client.id)
      .map((one) => ({ ...one, library: library.parent, list: found.candidates })),
    ...eventsOf(library).map((one) => ({ ...one, library, list: found.past })),
  ];
  const read = new Set<string | null>();
  for (const { name, hash, library: from, list } of stored) {
    if (read.has(hash) || list.includes(name) || (list === found.past && found.live.includes(name))) continue;
    read.add(hash);
    for (const { bytes } of versionOf(from, hash))
      if (!list.includes(name) && kindOf(bytes) === 'other' && (await textHolds(matcher, decodeText(bytes))))
        list.push(name);
  }
  return found;
}

export const forget: ForgetPart = {
  async preview({ client, matcher }, { scope }) {
    const messages = forgetMessages[client.settings.language];
    const { live, candidates, past } = await findSkills(client, matcher, scope);
    return () => ({
      left: [
        sentenceWithNames(client, messages.skillsLeft, live),
        sentenceWithNames(client, messages.candidatesLeft, candidates),
        sentenceWithNames(client, messages.pastSkillsLeft, past),
      ],
    });
  },
};
