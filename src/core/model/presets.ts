// The providers that need no configuration but a key.

export interface Preset {
  url: string;
  key?: string;
  free?: boolean;
  /** What `steward init` puts in each role. */
  roles?: { main: string; helper: string; judge: string };
  /** The page where API keys are created. */
  console?: string;
  /** People also give this name to a server of their own, which may need no key. */
  keyOptionalElsewhere?: boolean;
}

const roles = (main: string, helper: string, judge = main) => ({ main, helper, judge });

const MOONSHOT = {
  key: 'MOONSHOT_API_KEY',
  roles: roles('kimi-k3.1-pro', 'kimi-k3.1-pro'),
  keyOptionalElsewhere: true,
};
const QWEN = { key: 'DASHSCOPE_API_KEY', roles: roles('qwen3.8-max', 'qwen3.8-flash'), keyOptionalElsewhere: true };
const GLM = { key: 'GLM_API_KEY', roles: roles('glm-5.3', 'glm-5.3-flash'), keyOptionalElsewhere: true };

/** A name that ends in `-cn` is the same service's host in mainland China, which has keys of its own. */
export const PRESETS: Record<string, Preset> = {
  openai: {
    url: 'https://api.openai.com/v1',
    key: 'OPENAI_API_KEY',
    roles: roles('gpt-6.1-sol', 'gpt-6-luna'),
    console: 'https://platform.openai.com',
    keyOptionalElsewhere: true,
  },
  gemini: {
    url: 'https://generativelanguage.googleapis.com/v1beta/openai',
    key: 'GEMINI_API_KEY',
    roles: roles('gemini-3.8-flash', 'gemini-3.5-flash-lite'),
    console: 'https://aistudio.google.com',
    keyOptionalElsewhere: true,
  },
  deepseek: {
    url: 'https://api.deepseek.com/v1',
    key: 'DEEPSEEK_API_KEY',
    roles: roles('deepseek-flash', 'deepseek-flash', 'deepseek-v4-pro'),
    console: 'https://platform.deepseek.com',
  },
  moonshot: { ...MOONSHOT, url: 'https://api.moonshot.ai/v1', console: 'https://platform.kimi.ai' },
  'moonshot-cn': { ...MOONSHOT, url: 'https://api.moonshot.cn/v1', console: 'https://platform.moonshot.cn' },
  qwen: {
    ...QWEN,
    url: 'https://dashscope-intl.aliyuncs.com/compatible-mode/v1',
    console: 'https://modelstudio.console.alibabacloud.com',
  },
  'qwen-cn': {
    ...QWEN,
    url: 'https://dashscope.aliyuncs.com/compatible-mode/v1',
    console: 'https://bailian.console.aliyun.com',
  },
  glm: { ...GLM, url: 'https://api.z.ai/api/paas/v4', console: 'https://z.ai' },
  'glm-cn': { ...GLM, url: 'https://open.bigmodel.cn/api/paas/v4', console: 'https://open.bigmodel.cn' },
  openrouter: { url: 'https://openrouter.ai/api/v1', key: 'OPENROUTER_API_KEY' },
  ollama: { url: 'http://127.0.0.1:11434/v1', free: true },
  llamacpp: { url: 'http://127.0.0.1:8080/v1', free: true },
};

const HOSTED = new Map(
  Object.entries(PRESETS).flatMap(([name, { url, key }]) => (key ? [[new URL(url).host, name] as const] : [])),
);

/** The hosted preset that this address belongs to, whatever its provider is called in the settings. */
export const presetAt = (url: string): string | undefined => HOSTED.get(new URL(url).host);

/** The same service's preset for the other region, if it has two. */
export function otherRegion(name: string): string | undefined {
  const other = name.endsWith('-cn') ? name.slice(0, -3) : `${name}-cn`;
  return Object.hasOwn(PRESETS, other) ? other : undefined;
}
