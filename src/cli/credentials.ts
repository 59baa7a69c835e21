import { type Invocation, tell } from '../core/cli/command.ts';
import { ask, askSecret, confirm } from '../core/cli/prompt.ts';
import { inspectSettings } from '../core/cli/settings.ts';
import { readEnvironment, saveVariable } from '../core/config/environment.ts';
import type { CliMessages } from '../core/messages/cli.ts';
import type { Finding } from '../core/util/errors.ts';
import { registerSecrets } from '../core/util/secrets.ts';
import { type Check, describeFinding, hasProblem, modelFindings, slackFindings, telegramFindings } from './checks.ts';
import { providerSetupMessages } from './messages/provider-setup.ts';

type Values = Record<string, string>;
type Context = Pick<Invocation, 'home' | 'say' | 'language' | 'features'>;

export interface Service {
  name: keyof CliMessages['whereToGet'];
  /** Each variable, by the flag of `steward init` that sets it. */
  variables: Record<string, string>;
  /** Undefined when the person skips the service. */
  ask(say: CliMessages, isSet: boolean): Promise<Values | undefined>;
  check: Check;
}

const askOne = (variable: string) => async (say: CliMessages, isSet: boolean) => {
  const value = await askSecret(say.askSecret(variable, isSet));
  return value ? { [variable]: value } : undefined;
};

export const MODEL: Service = {
  name: 'Anthropic',
  variables: { 'anthropic-key': 'ANTHROPIC_API_KEY' },
  ask: askOne('ANTHROPIC_API_KEY'),
  check: modelFindings,
};

const SLACK: Service = {
  name: 'Slack',
  variables: {
    'slack-bot-token': 'SLACK_BOT_TOKEN',
    'slack-app-token': 'SLACK_APP_TOKEN',
    'slack-signing-secret': 'SLACK_SIGNING_SECRET',
  },
  async ask(say, isSet) {
    const bot = await askOne('SLACK_BOT_TOKEN')(say, isSet);
    if (!bot && !isSet) return undefined;
    const receiver = await askSecret(say.askSlackReceiver(isSet));
    if (!receiver) return bot;
    return { ...bot, [receiver.startsWith('x') ? 'SLACK_APP_TOKEN' : 'SLACK_SIGNING_SECRET']: receiver };
  },
  check: slackFindings,
};

const TELEGRAM: Service = {
  name: 'Telegram',
  variables: { 'telegram-token': 'TELEGRAM_BOT_TOKEN' },
  ask: askOne('TELEGRAM_BOT_TOKEN'),
  check: telegramFindings,
};

export const SERVICES = [MODEL, SLACK, TELEGRAM];

/** Checks the service as it would be with these values, and shows what was found. */
async function check({ home, say, features }: Context, service: Service, values: Values): Promise<Finding[]> {
  registerSecrets(values);
  const env = { ...readEnvironment(home, process.env), ...values };
  const findings = await service.check(env, inspectSettings({ home, features }).settings, say, home);
  for (const finding of findings) tell(describeFinding(finding, say));
  return findings;
}

export const passes = async (context: Context, service: Service, values: Values): Promise<boolean> =>
  !hasProblem(await check(context, service, values));

/** As `passes`, but it asks for the workspace of an Anthropic key that needs one, and adds that to the values. */
async function passesWithWorkspace(context: Context, service: Service, values: Values): Promise<boolean> {
  const findings = await check(context, service, values);
  if (!findings.some(({ subject }) => subject === 'ANTHROPIC_WORKSPACE_ID')) return !hasProblem(findings);
  const workspace = await ask(providerSetupMessages[context.language].askWorkspace);
  if (!workspace) return false;
  values.ANTHROPIC_WORKSPACE_ID = workspace;
  return passesWithWorkspace(context, service, values);
}

export function save({ home, say }: Context, values: Values): void {
  for (const [name, value] of Object.entries(values)) {
    saveVariable(home, name, value);
    tell(readEnvironment(home, process.env)[name] === value ? say.saved(name) : say.overridden(name));
  }
}

/** Asks until the values pass, are kept regardless, or are skipped. Resolves with whether what is set now passes. */
export async function askFor(context: Context, service: Service): Promise<boolean> {
  const { home, say } = context;
  const env = readEnvironment(home, process.env);
  const isSet = Object.values(service.variables).some((variable) => env[variable]);
  tell(`\n${say.whereToGet[service.name]}`);
  for (;;) {
    const values = await service.ask(say, isSet);
    if (!values) return !isSet || passes(context, service, {});
    const good = await passesWithWorkspace(context, service, values);
    if (good || (await confirm(say.saveAnyway))) {
      save(context, values);
      return good;
    }
  }
}
