// OpenClaw and Hermes Agent, pointed at the fakes, with update checks, telemetry and discovery off.
import path from 'node:path';
import { type Entry, PEOPLE } from './contestant.ts';

const MODEL = 'claude-sonnet-5-6';
const quiet = (program) => ({
  PATH: `${path.dirname(program)}:/usr/bin:/bin`,
  DO_NOT_TRACK: '1',
  AWS_EC2_METADATA_DISABLED: 'true',
});

const openClaw = (node: string, script: string, tuned: boolean): Entry => ({
  name: `OpenClaw, ${tuned ? 'tuned' : 'default'}`,
  prepare({ home, model, telegram }) {
    const models = [{ id: MODEL, name: 'Fake', contextWindow: 200_000, maxTokens: 4096 }];
    const settings = {
      gateway: { mode: 'local', bind: 'loopback', auth: { mode: 'token', token: 'gateway-token-for-this-run' } },
      update: { checkOnStart: false, auto: { enabled: false } },
      telemetry: { enabled: false },
      discovery: { mdns: { mode: 'off' } },
      memory: { search: { provider: 'none' } },
      models: {
        mode: 'replace',
        catalogRefresh: { enabled: false },
        providers: { anthropic: { baseUrl: model.url, api: 'anthropic-messages', apiKey: model.apiKey, models } },
      },
      agents: { defaults: { model: { primary: `anthropic/${MODEL}` } } },
      channels: {
        telegram: {
          botToken: telegram.token,
          apiRoot: telegram.apiRoot,
          dmPolicy: 'allowlist',
          allowFrom: PEOPLE.map(String),
          ...(tuned && { streaming: { mode: 'off' } }),
        },
      },
      session: { dmScope: 'per-channel-peer' },
      tools: { profile: 'full' },
      ...(tuned && { messages: { inbound: { debounceMs: 0 } } }),
    };
    home.write('.openclaw/openclaw.json', JSON.stringify(settings));
    const env = { ...quiet(node), OPENCLAW_NO_AUTO_UPDATE: '1', OPENCLAW_DISABLE_BONJOUR: '1', OPENCLAW_OFFLINE: '1' };
    return { command: [node, script, 'gateway', 'run'], env };
  },
});

const hermes = (program: string, tuned: boolean): Entry => ({
  name: `Hermes Agent, ${tuned ? 'tuned' : 'default'}`,
  prepare({ home, model, telegram }) {
    const extra = { base_url: `${telegram.apiRoot}/bot`, base_file_url: `${telegram.apiRoot}/file/bot` };
    const settings = {
      model: { provider: 'anthropic', default: MODEL, base_url: model.url, context_length: 200_000 },
      model_catalog: { enabled: false },
      security: { tirith_enabled: false, allow_lazy_installs: false },
      platforms: { telegram: { enabled: true, extra } },
      ...(tuned && { auxiliary: { title_generation: { enabled: false } }, memory: { nudge_interval: 0 } }),
    };
    home.write('.hermes/config.yaml', JSON.stringify(settings));
    // A fresh cache and a fresh check stop its look-ups of models and updates.
    home.write('.hermes/models_dev_cache.json', JSON.stringify({ anthropic: { models: {} } }));
    home.write('.hermes/.update_check', JSON.stringify({ ts: Date.now() / 1000, behind: 0, rev: null, ver: '0.19.0' }));
    const env = {
      ...quiet(program),
      HERMES_DISABLE_LAZY_INSTALLS: '1',
      HERMES_TELEGRAM_DISABLE_FALLBACK_IPS: '1',
      ANTHROPIC_API_KEY: model.apiKey,
      ANTHROPIC_BASE_URL: model.url,
      TELEGRAM_BOT_TOKEN: telegram.token,
      TELEGRAM_ALLOWED_USERS: PEOPLE.join(),
      TELEGRAM_HOME_CHANNEL: String(PEOPLE[0]),
      ...(tuned && { HERMES_TELEGRAM_TEXT_BATCH_DELAY_SECONDS: '0.08' }),
    };
    return { command: [program, 'gateway', 'run'], env };
  },
});

export function peersIn({ OPENCLAW_BIN, OPENCLAW_NODE = process.execPath, HERMES_BIN }: NodeJS.ProcessEnv): Entry[] {
  const both = (entry) => [entry(false), entry(true)];
  return [
    ...(OPENCLAW_BIN ? both((tuned) => openClaw(path.resolve(OPENCLAW_NODE), path.resolve(OPENCLAW_BIN), tuned)) : []),
    ...(HERMES_BIN ? both((tuned) => hermes(path.resolve(HERMES_BIN), tuned)) : []),
  ];
}
