import type { ClientRegistry } from '../clients/registry.ts';
import { operatorPlaces } from '../clients/roles.ts';
import { describeProblem } from '../config/settings.ts';
import { ingressMessages } from '../messages/ingress.ts';
import { enqueueMessage } from '../store/outbox.ts';
import { getState, setState } from '../store/state.ts';
import { SECOND } from '../util/clock.ts';
import { TERMINAL } from '../util/ids.ts';
import type { Log } from '../util/log.ts';
import { escapeMarkdown } from '../util/text.ts';

const MAX_REPORTED = 10;

/** Tells the operators when the configuration's problems change, and when the last one is gone. */
export function reportSettings(registry: ClientRegistry, log: Log, terminalOnly: boolean): void {
  const { install, settings, source } = registry;
  const problems = source.problems().slice(0, MAX_REPORTED).map(describeProblem);
  const now = problems.join('\n');
  if (now === (getState(install, 'problems') ?? '')) return;
  for (const problem of problems) log.warn({ problem }, 'a configuration edit was not applied');
  const messages = ingressMessages[settings.install.language];
  const text = now
    ? messages.badSettings(problems.map((problem) => `- ${escapeMarkdown(problem)}`).join('\n'))
    : messages.goodSettings;
  const listed = operatorPlaces(settings.install);
  const places = terminalOnly || listed.length === 0 ? [...listed, { channel: TERMINAL }] : listed;
  install.commit(() => {
    setState(install, 'problems', now || undefined);
    for (const place of places) enqueueMessage(install, place, text);
  });
}

/** The interval between checks. Each reads every client's file, which is most of an idle bot's work. */
export const settingsCheckInterval = ({ settings }: ClientRegistry): number =>
  Math.min(Math.max(2 * SECOND, settings.clients.size * 100), 30 * SECOND);
