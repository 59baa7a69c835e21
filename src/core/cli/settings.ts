import { describeProblem, type Settings, type SettingsProblem } from '../config/settings.ts';
import { SettingsSource } from '../config/source.ts';
import type { CliMessages } from '../messages/cli.ts';
import { UserError } from '../util/errors.ts';
import type { Invocation } from './command.ts';

type Source = Pick<Invocation, 'home' | 'features'>;

export function inspectSettings({ home, features }: Source): { settings: Settings; problems: SettingsProblem[] } {
  const source = new SettingsSource(home, features.settingsNames());
  return { settings: source.current(), problems: source.problems() };
}

/** Throws if the configuration has any problem. For commands that must not act on a partial one. */
export function requireValidSettings(source: Source): Settings {
  const { settings, problems } = inspectSettings(source);
  if (problems.length > 0) throw new UserError(problems.map(describeProblem).join('\n'));
  return settings;
}

/** The client's id as its folder spells it. */
export function findClient({ clients }: Settings, typed: string, messages: CliMessages): string {
  const ids = [...clients.keys()];
  const id = clients.has(typed) ? typed : ids.find((known) => known.toLowerCase() === typed.toLowerCase());
  if (!id) throw new UserError(messages.unknownClient(typed, ids));
  return id;
}

/** The client that `--client` names, if it was given. */
export function flaggedClient(invocation: Invocation): string | undefined {
  const { flags, messages } = invocation;
  return flags.client && findClient(inspectSettings(invocation).settings, flags.client, messages);
}
