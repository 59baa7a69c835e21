// The section of a candidate's card that says how evolution produced it.

import type { Language } from '../../../core/messages/language.ts';
import { type Lineage, shortHash, type VariantFailure } from '../../skills/index.ts';
import { evolutionMessages } from './messages.ts';

export function describeFailures(failures: VariantFailure[], language: Language): string {
  const messages = evolutionMessages[language];
  const counted = [...new Set(failures)].map(
    (kind) => `${messages.failure[kind]} (${failures.filter((one) => one === kind).length})`,
  );
  return counted.length ? messages.failures(counted.join(', ')) : '';
}

/** Empty if the candidate has been edited since, or the live version has changed. */
export function describeLineage(
  lineage: Lineage | undefined,
  { base, hash }: { base: string | null; hash: string },
  language: Language,
): string {
  if (lineage?.live !== base || lineage.steps.at(-1)?.hash !== hash) return '';
  const messages = evolutionMessages[language];
  const steps = lineage.steps.map((step) => `${shortHash(step.hash)} (${messages.score(...step.training)})`);
  const lines = [
    messages.descent([shortHash(lineage.live), ...steps].join(' → ')),
    messages.heldOut(messages.score(...lineage.heldOut)),
    lineage.stillFails > 0 && messages.stillFails(lineage.stillFails),
    describeFailures(lineage.failures, language),
  ];
  return [messages.lineage(lineage.tried, lineage.usd), ...lines.filter(Boolean).map((line) => `- ${line}`)].join('\n');
}
