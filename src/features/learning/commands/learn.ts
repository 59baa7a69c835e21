// `!skills learn` and `!skills curate` do now what otherwise happens by itself.
import { escapeMarkdown } from '../../../core/util/text.ts';
import { bullets, loadMaintenance, type SkillsContext, type Subcommand } from '../../skills/index.ts';
import { checkpoint } from '../checkpoint.ts';
import { findOverlaps } from '../curator.ts';
import { learningMessages } from '../messages.ts';

const messagesOf = ({ libraries, client }: SkillsContext) =>
  learningMessages[(libraries[0] ?? client).settings.language];

export const learn: Subcommand = async (context, hint) => {
  const words = messagesOf(context);
  if (!context.conversation) return words.nothingHere;
  const learned = await checkpoint(context, context.conversation.id, 'asked', undefined, hint);
  if (learned.kind === 'staged') return words.learned.staged(escapeMarkdown(learned.name));
  if (learned.kind === 'covered') return words.learned.covered(escapeMarkdown(learned.by.name));
  return learned.kind === 'returned'
    ? words.learned.returned(escapeMarkdown(learned.reasons.join(' ')))
    : words.learned[learned.kind];
};

export const curate: Subcommand = async (context) => {
  const words = messagesOf(context).curated;
  const { ageSkills } = await loadMaintenance();
  const findings: string[] = [];
  for (const library of context.libraries.filter(({ copy }) => !copy)) {
    const stale = ageSkills(library, context.places);
    if (stale.length) findings.push(words.stale(escapeMarkdown(stale.join(', '))));
    for (const { line } of await findOverlaps(context, library, context.places)) findings.push(line);
  }
  return findings.length ? `${words.heading}\n${bullets(findings)}` : words.clean;
};
