// `!skills learn` and `!skills curate` run a checkpoint or the curator on demand.
import { escapeMarkdown } from '../../../core/util/text.ts';
import { bullets, loadMaintenance, type SkillsContext, type Subcommand } from '../../skills/index.ts';
import { checkpoint } from '../checkpoint.ts';
import { findOverlaps } from '../curator.ts';
import { learningMessages } from '../messages.ts';

const messagesOf = ({ libraries, client }: SkillsContext) =>
  learningMessages[(libraries[0] ?? client).settings.language];

export const learn: Subcommand = async (context, hint) => {
  const messages = messagesOf(context);
  if (!context.conversation) return messages.nothingHere;
  const learned = await checkpoint(context, context.conversation.id, 'asked', undefined, hint);
  if (learned.kind === 'staged') return messages.learned.staged(escapeMarkdown(learned.name));
  if (learned.kind === 'covered') return messages.learned.covered(escapeMarkdown(learned.by.name));
  return learned.kind === 'returned'
    ? messages.learned.returned(escapeMarkdown(learned.reasons.join(' ')))
    : messages.learned[learned.kind];
};

export const curate: Subcommand = async (context) => {
  const messages = messagesOf(context).curated;
  const { ageSkills } = await loadMaintenance();
  const findings: string[] = [];
  for (const library of context.libraries.filter(({ copy }) => !copy)) {
    const stale = ageSkills(library, context.places);
    if (stale.length) findings.push(messages.stale(escapeMarkdown(stale.join(', '))));
    for (const { line } of await findOverlaps(context, library, context.places)) findings.push(line);
  }
  return findings.length ? `${messages.heading}\n${bullets(findings)}` : messages.clean;
};
