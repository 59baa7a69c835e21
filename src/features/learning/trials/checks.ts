// A case's deterministic checks, which run before the judge is asked.
import vm from 'node:vm';
import { z } from 'zod';
import { hasPhrase } from '../../../core/util/text.ts';
import { type CaseChecks, patternOf } from '../cases/format.ts';
import type { Attempt } from './replay.ts';

const PATTERN_MS = 500;

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return value && typeof value === 'object' ? Object.values(value).flatMap(stringsIn) : [];
}

/** Runs with a timeout: a case can come from a third party's skill, and its pattern must not hang the bot. */
function finds(source: string, text: string): boolean {
  try {
    return vm.runInNewContext('pattern.test(text)', { pattern: patternOf(source), text }, { timeout: PATTERN_MS });
  } catch {
    return false;
  }
}

function fitsSchema(schema: Record<string, unknown>, answer: string): boolean {
  try {
    const value: unknown = JSON.parse(/```(?:json)?\n([\s\S]*?)\n```/.exec(answer)?.[1] ?? answer);
    const fits = () => z.fromJSONSchema(schema).safeParse(value).success;
    return vm.runInNewContext('fits()', { fits }, { timeout: PATTERN_MS });
  } catch {
    return false;
  }
}

/** The failed checks, each written as in the case file. */
export function failedChecks(checks: CaseChecks | null | undefined, { answer, calls }: Omit<Attempt, 'usd'>): string[] {
  const { contains, omits, matches, min_length, max_length, schema, calls: wanted, never_calls } = checks ?? {};
  // The work may be in a file or a message, with only a line about it in the reply.
  const work = [answer, ...calls.flatMap(({ acts, input }) => (acts ? stringsIn(input) : []))].join('\n');
  const length = [...answer].length;
  const called = (tool: string) => calls.some((call) => call.tool === tool);
  const failing = (key: string, values: string[] | undefined, holds: (value: string) => boolean) =>
    (values ?? []).filter((value) => !holds(value)).map((value) => `${key}: ${value}`);
  return [
    ...(work.trim() ? [] : ['no answer']),
    ...failing('contains', contains, (phrase) => hasPhrase(work, phrase)),
    ...failing('omits', omits, (phrase) => !hasPhrase(work, phrase)),
    ...failing('matches', matches, (source) => finds(source, work)),
    ...(length < (min_length ?? 0) ? [`min_length: ${min_length}`] : []),
    ...(length > (max_length ?? Infinity) ? [`max_length: ${max_length}`] : []),
    ...(schema && !fitsSchema(schema, answer) ? ['schema'] : []),
    ...failing('calls', wanted, called),
    ...failing('never_calls', never_calls, (tool) => !called(tool)),
  ];
}
