// Has each model call a tool, and sends the result back, through the bot's own model code.

import { randomInt } from 'node:crypto';
import { costOf, priceOf } from '../../core/budget/pricing.ts';
import type { Environment } from '../../core/config/environment.ts';
import { anthropicAccount, providerOf } from '../../core/config/model-settings.ts';
import type { Settings } from '../../core/config/settings.ts';
import { providerKey } from '../../core/config/variables.ts';
import {
  type Answer,
  callsOf,
  type Message,
  ModelError,
  textOf,
  type Usage,
  userText,
} from '../../core/model/model.ts';
import { splitModel } from '../../core/model/names.ts';
import { SECOND, sleep } from '../../core/util/clock.ts';
import { type Finding, messageOf } from '../../core/util/errors.ts';
import { clip, oneLine } from '../../core/util/text.ts';
import { deadline } from '../../core/util/timeout.ts';
import { isWorkspaceError, WORKSPACE_VARIABLE } from '../../models/anthropic/workspace.ts';
import { routeModel } from '../../models/router.ts';
import type { LiveMessages } from '../messages/live.ts';
import { type ModelUse, modelUses } from '../models.ts';
import { failed, type LiveContext, type Outcome, passed, skipped, UNREACHABLE } from './step.ts';

/** Leaves room for a model that reasons first. */
const MAX_OUTPUT_TOKENS = 1500;
/** The prompt, the tool, and what a provider adds to describe tools. */
const MAX_PROMPT_TOKENS = 1500;
const RETRY_WAIT = 2 * SECOND;
const MAX_RETRY_WAIT = 20 * SECOND;

const SYSTEM = 'This is a connection test. Do exactly what is asked, briefly.';
const QUESTION = 'Call the get_code tool with the label "test". Then reply with only the code that it returns.';
const TOOL = {
  name: 'get_code',
  description: 'Get the code that belongs to a label.',
  schema: { type: 'object', properties: { label: { type: 'string' } }, required: ['label'] },
};

export interface ModelTest extends ModelUse {
  /** The model with its roles, and whose key it uses. */
  name: string;
  /** The variable that holds the key, if the provider needs one, and the file to set it in. */
  key?: { variable: string; file: string };
  maxUsd: number;
  priced: boolean;
}

const keyVariableOf = ({ settings, model }: ModelUse): string | undefined =>
  splitModel(model).provider === undefined ? 'ANTHROPIC_API_KEY' : providerOf(settings, model)?.key;

function accountOf({ settings, model, own }: ModelUse, env: Environment): object {
  const provider = providerOf(settings, model);
  if (!provider) return anthropicAccount(own, env);
  return { url: provider.url, apiKey: providerKey(settings, splitModel(model).provider ?? '', own, env) };
}

const rolesOf = ({ settings, model }: ModelUse): string[] =>
  Object.entries(settings.models).flatMap(([role, named]) => ([named].flat().includes(model) ? role : []));

/** The second call also carries the first answer. Input is billed as plain or as written to the cache. */
function maxCost({ settings, model }: ModelUse): number {
  const tokens = 2 * MAX_PROMPT_TOKENS + MAX_OUTPUT_TOKENS;
  const base = { input: 0, output: 2 * MAX_OUTPUT_TOKENS, cacheRead: 0, cacheWrite: 0 };
  return Math.max(
    costOf(settings, model, { ...base, input: tokens }),
    costOf(settings, model, { ...base, cacheWrite: tokens }),
  );
}

/** One test for each model, address and key, however many roles and clients share them. */
export function planModelTests(
  home: string,
  env: Environment,
  settings: Settings,
  messages: LiveMessages,
): ModelTest[] {
  const groups = new Map<string, [ModelUse, ...ModelUse[]]>();
  for (const use of modelUses(home, settings)) {
    const id = JSON.stringify([use.model, accountOf(use, env)]);
    groups.set(id, [...(groups.get(id) ?? []), use] as [ModelUse, ...ModelUse[]]);
  }
  return [...groups.values()].map((uses) => {
    const [use] = uses;
    const variable = keyVariableOf(use);
    const holder = variable && use.own[variable] && 'id' in use.settings ? String(use.settings.id) : undefined;
    const notes = [...new Set(uses.flatMap(rolesOf)), ...(holder ? [messages.ownKey(holder)] : [])];
    return {
      ...use,
      name: `${use.model} (${notes.join(', ')})`,
      key: variable ? { variable, file: holder ? `clients/${holder}/.env` : '.env' } : undefined,
      maxUsd: maxCost(use),
      priced: priceOf(use.settings, use.model) !== undefined,
    };
  });
}

function fixFor(error: unknown, { key, model }: ModelTest, { fixes }: LiveMessages): string {
  const message = messageOf(error);
  if (key && isWorkspaceError(error)) return fixes.workspace(WORKSPACE_VARIABLE, key.file);
  switch (error instanceof ModelError ? error.failure : 'rejected') {
    case 'key':
      return key ? fixes.key(key.variable, key.file) : fixes.keyVariable(splitModel(model).provider ?? '');
    case 'billing':
      return fixes.billing;
    case 'unknown_model':
      return /tool/i.test(message) ? fixes.tools : fixes.model;
    case 'passing':
      if (/jinja/.test(message)) return fixes.tools;
      return UNREACHABLE.test(message) ? fixes.network : fixes.busy;
    default:
      if (/country|region|location|request not allowed/i.test(message)) return fixes.region;
      return /not support.{0,20}tool|tool.choice|jinja/i.test(message) ? fixes.tools : fixes.rejected;
  }
}

async function testModel(context: LiveContext, test: ModelTest, charge: (usage: Usage) => void): Promise<Outcome[]> {
  const { env, clock, messages } = context;
  const { fixes } = messages;
  const model = routeModel(test, env, clock);
  const timeout = context.deadline - clock.now();
  const { signal, cancel } = deadline(clock, timeout, context.signal);
  const maxTokens = Math.min(MAX_OUTPUT_TOKENS, test.settings.limits.output_tokens);
  const request = { model: test.model, system: SYSTEM, tools: [TOOL], maxTokens, cache: true, signal };

  async function ask(history: Message[], mayRetry = true): Promise<Answer> {
    try {
      const answer = await model({ ...request, messages: history });
      charge(answer.usage);
      return answer;
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      const { usage, retryAfterMs = RETRY_WAIT } = error.details;
      if (usage) charge(usage);
      // New accounts often hit their rate limit. Only an unbilled call is retried, so the announced cost holds.
      if (!mayRetry || usage || error.failure !== 'passing' || retryAfterMs > MAX_RETRY_WAIT) throw error;
      await sleep(clock, retryAfterMs, signal);
      return ask(history, false);
    }
  }

  const wrongAnswer = (describe: LiveMessages['noCall'], { stop, message }: Answer) =>
    failed(describe(stop, clip(oneLine(textOf(message)), 200)), stop === 'length' ? fixes.reasoning : fixes.tools);

  const outcomes: Outcome[] = [];
  try {
    const question = userText(QUESTION);
    const first = await ask([question]);
    const calls = callsOf(first.message);
    if (!calls.some(({ name }) => name === TOOL.name)) return [wrongAnswer(messages.noCall, first)];
    outcomes.push(passed(messages.called));
    // The model cannot guess it, so it can only have come from the result.
    const code = String(randomInt(100_000, 1_000_000));
    const parts = calls.map(({ id }) => ({ type: 'result' as const, id, text: `The code is ${code}.`, failed: false }));
    const second = await ask([question, first.message, { role: 'user', parts }]);
    const usedResult = textOf(second.message).includes(code);
    outcomes.push(usedResult ? passed(messages.answered) : wrongAnswer(messages.noResult, second));
  } catch (error) {
    if (context.signal.aborted) outcomes.push(skipped(messages.notRun.interrupted));
    else if (signal.aborted) outcomes.push(failed(messages.timedOut(Math.round(timeout / SECOND)), fixes.slowModel));
    else outcomes.push(failed(messageOf(error), fixFor(error, test, messages)));
  } finally {
    cancel();
  }
  return outcomes;
}

export const maxCostOf = (tests: ModelTest[]): number => tests.reduce((sum, { maxUsd }) => sum + maxUsd, 0);

/** Two findings for each model, and last what it all cost. */
export async function testModels(context: LiveContext, tests: ModelTest[]): Promise<Finding[]> {
  const { messages, signal } = context;
  let usd = 0;
  const findings = tests.map(async (test) => {
    const outcomes = await testModel(context, test, (usage) => (usd += costOf(test.settings, test.model, usage)));
    const notRun = skipped(signal.aborted ? messages.notRun.interrupted : messages.notRun.after(messages.steps.call));
    return [messages.steps.call, messages.steps.result].map((step, index) => ({
      subject: `${test.name} ${step}`,
      ...(outcomes[index] ?? notRun),
    }));
  });
  const steps = (await Promise.all(findings)).flat();
  const priced = tests.every((test) => test.priced);
  return [...steps, { subject: messages.cost, ...passed(messages.spent(usd, maxCostOf(tests), priced)) }];
}
