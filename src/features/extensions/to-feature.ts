// Turns an extension into a feature. Its handlers get an `ExtensionContext`, and never a database or the registry.

import type { Audience } from '../../core/chat/audience.ts';
import type { Sender } from '../../core/chat/events.ts';
import type { Command } from '../../core/commands/command.ts';
import type { ProposalKind } from '../../core/decisions/proposals.ts';
import type { Extension, ExtensionCard, ExtensionCommand, ExtensionJob, ExtensionTool } from '../../core/extension.ts';
import type { Feature } from '../../core/feature.ts';
import type { Job } from '../../core/runtime/job.ts';
import type { Tool } from '../../core/tools/tool.ts';
import { extensionContext, type Stored, storedKind } from './context.ts';
import { storageOf } from './storage.ts';

const personOf = ({ id, name }: Sender) => ({ id, name });

/** Extensions are often plain JavaScript, so a handler may return anything. */
const replyOf = (result: unknown) => (typeof result === 'string' && result ? result : undefined);

const toTool = (extension: Extension, tool: ExtensionTool): Tool => ({
  name: tool.name,
  description: tool.description,
  input: tool.input,
  policy: tool.policy ?? 'ask',
  effect: tool.effect ?? 'once',
  teamOnly: !tool.guests,
  deferred: tool.deferred,
  async run(input, { client, conversation, requester, signal }) {
    const context = { ...extensionContext(extension, client, conversation), person: personOf(requester), signal };
    const result: unknown = await tool.run(input, context);
    return { text: replyOf(result) ?? JSON.stringify(result ?? null), untrusted: !tool.trusted };
  },
});

const toCommand = (extension: Extension, command: ExtensionCommand): Command => ({
  name: command.name,
  description:
    typeof command.description === 'string'
      ? { en: command.description, zh: command.description }
      : command.description,
  usage: { '': command.usage ?? '' },
  guests: command.guests,
  run({ client, event, scope }) {
    const origin = { ...scope, channel: event.place.channel, thread: event.place.thread ?? null };
    const context = { ...extensionContext(extension, client, origin), person: personOf(event.sender) };
    const result = command.run(event.args.trim(), context);
    return result instanceof Promise ? result.then(replyOf) : replyOf(result);
  },
});

const toProposalKind = (extension: Extension, card: ExtensionCard): ProposalKind<Stored> => ({
  name: storedKind(extension, card.name),
  labels: card.labels && (() => card.labels as NonNullable<typeof card.labels>),
  duplicateBy: 'nothing',
  async afterDecision({ client, by }, { payload }, accepted) {
    const context = { ...extensionContext(extension, client, payload.origin), person: personOf(by) };
    return replyOf(await (accepted ? card.onAccept(payload.data, context) : card.onDecline?.(payload.data, context)));
  },
});

const toJob = (extension: Extension, job: ExtensionJob): Job => ({
  kind: storedKind(extension, job.name),
  heldByPause: true,
  async run({ client }, subject, signal) {
    const [audience, run] = subject.split(' ') as [Audience, string];
    const runs = storageOf(client, extension.name, audience, 'job');
    // `/forget` may have deleted it.
    const stored = runs.get<Stored>(run);
    if (!stored) return;
    await job.run(stored.data, { ...extensionContext(extension, client, stored.origin), signal });
    if (!signal.aborted) runs.delete(run);
  },
});

export const toFeature = (extension: Extension): Feature => ({
  name: extension.name,
  // The built-in extensions feature declares the storage of them all.
  data: 'none',
  tools: extension.tools?.map((tool) => toTool(extension, tool)),
  commands: extension.commands?.map((command) => toCommand(extension, command)),
  proposals: extension.cards?.map((card) => toProposalKind(extension, card)),
  jobs: extension.jobs?.map((job) => toJob(extension, job)),
  platforms: extension.platforms,
  doctor: () => [{ level: 'ok', subject: 'extensions', detail: extension.name }],
});
