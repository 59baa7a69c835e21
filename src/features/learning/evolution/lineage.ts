// Where an evolved candidate came from, as its card says it.

import type { Language } from '../../../core/messages/language.ts';
import { type Failure, type Lineage, shortHash } from '../../skills/index.ts';
import { evolutionMessages } from './messages.ts';

export function describeFailures(failures: Failure[], language: Language): string {
  const words = evolutionMessages[language];
  const counted = [...new Set(failures)].map(
    (kind) => `${words.failure[kind]} (${failures.filter((one) => one === kind).length})`,
  );
  return counted.length ? words.failures(counted.join(', ')) : '';
}

/** It says nothing of a candidate that has been edited since, or that faces another live version. */
export function describeLineage(
  lineage: Lineage | undefined,
  { base, hash }: { base: string | null; hash: string },
  language: Language,
): string {
  if (lineage?.live !== base || lineage.steps.at(-1)?.hash !== hash) return '';
  const words = evolutionMessages[language];
  const steps = lineage.steps.map((step) => `${shortHash(step.hash)} (${words.score(...step.training)})`);
  const lines = [
    words.descent([shortHash(lineage.live), ...steps].join(' → ')),
    words.heldOut(words.score(...lineage.heldOut)),
    lineage.stillFails > 0 && words.stillFails(lineage.stillFails),
    describeFailures(lineage.failures, language),
  ];
  return [words.lineage(lineage.tried, lineage.usd), ...lines.filter(Boolean).map((line) => `- ${line}`)].join('\n');
}
