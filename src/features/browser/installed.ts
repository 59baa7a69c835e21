// Checks that Playwright and Chromium are installed.
import type { Client } from '../../core/clients/client.ts';
import { findProgram } from '../../core/util/find-program.ts';

type Configured = Pick<Client, 'settings'>;

const NAMES = ['chromium', 'chromium-browser', 'google-chrome-stable', 'google-chrome'];
const ON_MACOS = ['Chromium', 'Google Chrome'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);

const found = new Map<string | undefined, string | undefined>();
let hasPlaywright: boolean | undefined;

export function chromiumPath({ settings: { browser } }: Configured): string | undefined {
  if (!found.has(browser.executable)) {
    const names = browser.executable ? [browser.executable] : [...NAMES, ...ON_MACOS];
    found.set(browser.executable, names.map((name) => findProgram(name)).find(Boolean));
  }
  return found.get(browser.executable);
}

/** Chromium will not start its sandbox as root. */
export const hasOwnSandbox = (): boolean => process.getuid?.() !== 0;

function resolves(name: string): boolean {
  try {
    return Boolean(import.meta.resolve(name));
  } catch {
    return false;
  }
}

export function browserNeeds(client: Configured): string | undefined {
  hasPlaywright ??= resolves('playwright-core');
  if (!hasPlaywright) return "Run npm install --include=optional in Steward's folder for playwright-core, and restart.";
  if (chromiumPath(client)) return undefined;
  return client.settings.browser.executable
    ? 'browser.executable is not a program. Set it to the full path of Chromium or Chrome.'
    : 'Install Chromium (apt install chromium) and restart, or set browser.executable.';
}
