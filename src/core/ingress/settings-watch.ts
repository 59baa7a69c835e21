import type { Directory } from '../clients/registry.ts';
import { operatorPlaces } from '../clients/roles.ts';
import { describeProblem } from '../config/settings.ts';
import { gatewayWording } from '../messages/ingress.ts';
import { say } from '../store/outbox.ts';
import { getState, setState } from '../store/state.ts';
import { SECOND } from '../util/clock.ts';
import { TERMINAL } from '../util/ids.ts';
import type { Log } from '../util/log.ts';
import { literal } from '../util/text.ts';

const MOST_TOLD = 10;

/** Tells the operators when the configuration's problems change, and when the last one is gone. */
export function reportSettings(directory: Directory, log: Log, terminalOnly: boolean): void {
  const { install, settings, source } = directory;
  const problems = source.problems().slice(0, MOST_TOLD).map(describeProblem);
  const now = problems.join('\n');
  if (now === (getState(install, 'problems') ?? '')) return;
  for (const problem of problems) log.warn({ problem }, 'a configuration edit was not applied');
  const words = gatewayWording[settings.install.language];
  const text = now
    ? words.badSettings(problems.map((problem) => `- ${literal(problem)}`).join('\n'))
    : words.goodSettings;
  const listed = operatorPlaces(settings.install);
  const places = terminalOnly || listed.length === 0 ? [...listed, { channel: TERMINAL }] : listed;
  install.commit(() => {
    setState(install, 'problems', now || undefined);
    for (const place of places) say(install, place, text);
  });
}

/** Each look touches every client's file, which is most of an idle bot's work. An edit takes effect without one. */
export const reportingPause = ({ settings }: Directory): number =>
  Math.min(Math.max(2 * SECOND, settings.clients.size * 100), 30 * SECOND);
